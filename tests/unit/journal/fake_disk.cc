#include "tests/unit/journal/fake_disk.h"

#include <algorithm>
#include <utility>

#include "nes-common/status.h"

namespace nes::test {

class FakeDisk::File final : public DiskFile {
 public:
  File(FakeDisk& disk, std::shared_ptr<Content> content)
      : disk_(disk), content_(std::move(content)) {}

  uint64_t size() const override { return content_->bytes.size(); }

  absl::StatusOr<std::string> Read(uint64_t offset, size_t size) const override {
    if (offset + size > content_->bytes.size())
      return absl::DataLossError("The file is too short.");
    return content_->bytes.substr(offset, size);
  }

  absl::Status Append(absl::string_view bytes) override {
    NES_RETURN_IF_ERROR(disk_.Step());
    const uint64_t room = disk_.capacity - std::min(disk_.capacity, disk_.used());
    content_->bytes += std::string(bytes.substr(0, room));
    return bytes.size() <= room ? absl::OkStatus() : absl::ResourceExhaustedError("It is full.");
  }

  absl::Status Truncate(uint64_t size) override {
    NES_RETURN_IF_ERROR(disk_.Step());
    content_->bytes.resize(size);
    return absl::OkStatus();
  }

  absl::Status Sync() override {
    NES_RETURN_IF_ERROR(disk_.Step());
    if (!disk_.ignores_syncs) content_->synced = content_->bytes;
    return absl::OkStatus();
  }

 private:
  FakeDisk& disk_;
  const std::shared_ptr<Content> content_;
};

absl::Status FakeDisk::Step() {
  if (steps_left == 0) return absl::UnavailableError("The disk has failed.");
  --steps_left;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> FakeDisk::List() const {
  std::vector<std::string> names;
  names.reserve(files_.size());
  for (const auto& [name, content] : files_) names.push_back(name);
  return names;
}

absl::StatusOr<std::shared_ptr<DiskFile>> FakeDisk::Open(const std::string& name) {
  NES_RETURN_IF_ERROR(Step());
  if (!files_.contains(name)) files_[name] = std::make_shared<Content>();
  return std::make_shared<File>(*this, files_[name]);
}

absl::Status FakeDisk::Remove(const std::string& name) {
  NES_RETURN_IF_ERROR(Step());
  files_.erase(name);
  return absl::OkStatus();
}

absl::Status FakeDisk::SyncFolder() {
  NES_RETURN_IF_ERROR(Step());
  synced_files_ = files_;
  return absl::OkStatus();
}

uint64_t FakeDisk::used() const {
  uint64_t bytes = 0;
  for (const auto& [name, content] : files_) bytes += content->bytes.size();
  return bytes;
}

void FakeDisk::CutPower() {
  std::erase_if(files_, [&](const auto& file) {
    return !synced_files_.contains(file.first) && random_() % 2 == 0;
  });
  for (const auto& file : synced_files_) {
    if (random_() % 2 == 0) files_.insert(file);
  }
  for (const auto& [name, content] : files_) Tear(*content);
  synced_files_ = files_;
}

void FakeDisk::Tear(Content& content) {
  constexpr size_t kSector = 24;
  auto& [bytes, synced] = content;
  const size_t safe = std::ranges::mismatch(bytes, synced).in1 - bytes.begin();
  if (random_() % 4 == 0) {
    bytes = synced;
    return;
  }
  if (random_() % 2 == 0) bytes.resize(safe + (random_() % (bytes.size() - safe + 1)));
  for (size_t sector = safe; sector < bytes.size(); sector += kSector) {
    if (random_() % 8 != 0) continue;
    const size_t size = std::min(kSector, bytes.size() - sector);
    bytes.replace(sector, size, size, random_() % 2 == 0 ? '\0' : static_cast<char>(random_()));
  }
  synced = bytes;
}

}  // namespace nes::test
