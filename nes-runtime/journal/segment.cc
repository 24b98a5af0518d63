#include "nes-runtime/journal/segment.h"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"

#include "grpc/stored.pb.h"
#include "nes-common/ids.h"
#include "nes-common/status.h"

namespace nes {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr absl::string_view kFilePrefix = "journal-";
constexpr uint64_t kMagic = 0x0A4C'4E52'4A53'454E;  // "NESJRNL\n"

// Smaller values are gathered, to save system calls.
constexpr size_t kLargestGathered = size_t{32} << 10;

struct FileHeader {
  uint64_t magic = kMagic;
  uint32_t version = kJournalVersion;
  uint32_t checksum = 0;
  uint64_t salt = 0;
  uint64_t previous_size = 0;
};

struct RecordHeader {
  uint64_t salt = 0;  // So that no user's bytes can pass for a record.
  uint64_t offset = 0;
  uint64_t synced = 0;  // How much of the file had been when this was written.
  uint64_t directory_size = 0;
  uint32_t directory_checksum = 0;
  uint32_t checksum = 0;
};

uint32_t Checksum(absl::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.begin()), bytes.size());
}

template <typename Header>
absl::string_view BytesOf(const Header& header) {
  return {reinterpret_cast<const char*>(&header), sizeof(header)};
}

template <typename Header>
std::string Pack(Header header) {
  header.checksum = Checksum(BytesOf(header));
  return std::string(BytesOf(header));
}

// Nothing if it is damaged.
template <typename Header>
std::optional<Header> Unpack(absl::string_view bytes) {
  Header header;
  if (bytes.size() < sizeof(header)) return std::nullopt;
  std::memcpy(&header, bytes.begin(), sizeof(header));
  const uint32_t checksum = std::exchange(header.checksum, 0);
  return Checksum(BytesOf(header)) == checksum ? std::optional(header) : std::nullopt;
}

}  // namespace

struct Segment::Record {
  uint64_t offset = 0;
  uint64_t end = 0;
  uint64_t synced = 0;
  std::vector<std::pair<Transaction::Change, Extent>> changes;
};

Segment::Segment(const Disk& disk, uint64_t number, std::shared_ptr<DiskFile> file)
    : disk_name_(disk.name()), number_(number), file_(std::move(file)) {}

std::string Segment::FileName(uint64_t number) {
  return absl::StrFormat("%s%010d", kFilePrefix, number);
}

std::optional<uint64_t> Segment::ParseFileName(absl::string_view name) {
  uint64_t number = 0;
  const bool is_one = absl::SimpleAtoi(absl::StripPrefix(name, kFilePrefix), &number);
  return is_one && FileName(number) == name ? std::optional(number) : std::nullopt;
}

absl::StatusOr<std::shared_ptr<Segment>> Segment::Create(Disk& disk, uint64_t number,
                                                         uint64_t previous_size) {
  NES_ASSIGN_OR_RETURN(std::shared_ptr<DiskFile> file, disk.Open(FileName(number)));
  std::shared_ptr<Segment> segment(new Segment(disk, number, std::move(file)));
  segment->salt_ = MakeUniqueNumber();
  segment->previous_size_ = previous_size;
  NES_RETURN_IF_ERROR(segment->file_->Truncate(0));
  NES_RETURN_IF_ERROR(segment->file_->Append(
      Pack(FileHeader{.salt = segment->salt_, .previous_size = previous_size})));
  NES_RETURN_IF_ERROR(segment->Sync());
  NES_RETURN_IF_ERROR(disk.SyncFolder());
  return segment;
}

absl::StatusOr<std::shared_ptr<Segment>> Segment::Open(Disk& disk, uint64_t number, bool is_last) {
  NES_ASSIGN_OR_RETURN(std::shared_ptr<DiskFile> file, disk.Open(FileName(number)));
  NES_ASSIGN_OR_RETURN(const std::string bytes,
                       file->Read(0, std::min<uint64_t>(file->size(), sizeof(FileHeader))));
  std::shared_ptr<Segment> segment(new Segment(disk, number, std::move(file)));
  const std::optional<FileHeader> header = Unpack<FileHeader>(bytes);
  if (!header && is_last && segment->size() <= sizeof(FileHeader)) return nullptr;
  if (!header || header->magic != kMagic) return segment->Damaged(0);
  if (header->version != kJournalVersion) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "The data directory %s has format %d, and this release reads up to %d. Use a newer one.",
        disk.name(), header->version, kJournalVersion));
  }
  segment->salt_ = header->salt;
  segment->previous_size_ = header->previous_size;
  return segment;
}

// Values are checked when they are read, so a long backlog does not slow down the start. Only those
// that may be torn are checked now.
absl::Status Segment::Recover(bool is_last, Listener listener) {
  std::vector<Record> records;
  uint64_t end = sizeof(FileHeader);
  while (true) {
    NES_ASSIGN_OR_RETURN(std::optional<Record> record, ReadRecord(end));
    if (!record) break;
    end = records.emplace_back(*std::move(record)).end;
  }
  NES_ASSIGN_OR_RETURN(uint64_t synced, is_last ? FindSyncedBeyond(end) : size());
  if (synced > end) return Damaged(end);
  if (!records.empty()) synced = std::max(synced, records.back().synced);
  for (const Record& record : records) {
    NES_ASSIGN_OR_RETURN(const bool is_whole, record.offset < synced ? true : IsWhole(record));
    if (!is_whole) {
      end = record.offset;
      break;
    }
    for (const auto& [change, extent] : record.changes) listener(change, extent);
  }
  if (!is_last) return absl::OkStatus();
  NES_RETURN_IF_ERROR(file_->Truncate(end));
  return Sync();
}

absl::StatusOr<std::optional<Segment::Record>> Segment::ReadRecord(uint64_t offset) const {
  if (size() - offset < sizeof(RecordHeader)) return std::nullopt;
  NES_ASSIGN_OR_RETURN(std::string bytes, file_->Read(offset, sizeof(RecordHeader)));
  const std::optional<RecordHeader> header = Unpack<RecordHeader>(bytes);
  Record record{.offset = offset, .end = offset + sizeof(RecordHeader)};
  if (!header || header->salt != salt_ || header->offset != offset ||
      header->directory_size > size() - record.end) {
    return std::nullopt;
  }
  NES_ASSIGN_OR_RETURN(bytes, file_->Read(record.end, header->directory_size));
  proto::JournalDirectory directory;
  if (Checksum(bytes) != header->directory_checksum || !directory.ParseFromString(bytes))
    return std::nullopt;
  record.synced = header->synced;
  record.end += bytes.size();
  for (const proto::JournalDirectory::Change& change : directory.changes()) {
    if (change.size() > size() - record.end) return std::nullopt;
    record.changes.emplace_back(Transaction::Change{static_cast<Transaction::Kind>(change.kind()),
                                                    change.name(), change.number(), ""},
                                Extent{record.end, change.size(), change.checksum()});
    record.end += change.size();
  }
  return record;
}

// What any header from `offset` on says had been synced.
absl::StatusOr<uint64_t> Segment::FindSyncedBeyond(uint64_t offset) const {
  NES_ASSIGN_OR_RETURN(const std::string rest, file_->Read(offset, size() - offset));
  const std::string salt(BytesOf(salt_));
  uint64_t synced = 0;
  for (size_t at = rest.find(salt); at != std::string::npos; at = rest.find(salt, at + 1)) {
    const auto header = Unpack<RecordHeader>(absl::string_view(rest).substr(at));
    if (header && header->offset == offset + at) synced = std::max(synced, header->synced);
  }
  return synced;
}

absl::StatusOr<bool> Segment::IsWhole(const Record& record) const {
  for (const auto& [change, extent] : record.changes) {
    NES_ASSIGN_OR_RETURN(const std::string value, ReadUnchecked(extent));
    if (Checksum(value) != extent.checksum) return false;
  }
  return true;
}

absl::Status Segment::Write(absl::Span<const Entry> entries, Listener listener) {
  proto::JournalDirectory directory;
  for (const auto& [change, checksum] : entries) {
    proto::JournalDirectory::Change& listed = *directory.add_changes();
    listed.set_kind(static_cast<proto::JournalDirectory::Change::Kind>(change.kind));
    listed.set_name(change.name);
    listed.set_number(change.number);
    listed.set_size(change.value.size());
    listed.set_checksum(checksum ? *checksum : Checksum(change.value));
  }
  const std::string packed = directory.SerializeAsString();
  uint64_t offset = size() + sizeof(RecordHeader) + packed.size();
  absl::Status status = AppendRecord(packed, entries);
  if (status.ok()) status = Sync();
  if (!status.ok()) {
    // The system may go on showing bytes that it has failed to write, and a restart would trust
    // them.
    file_->Truncate(synced_).IgnoreError();
    return status;
  }
  for (size_t index = 0; index < entries.size(); ++index) {
    const auto& listed = directory.changes(static_cast<int>(index));
    listener(entries[index].change, {offset, listed.size(), listed.checksum()});
    offset += listed.size();
  }
  return absl::OkStatus();
}

absl::Status Segment::AppendRecord(const std::string& directory, absl::Span<const Entry> entries) {
  std::string gathered =
      Pack(RecordHeader{salt_, size(), synced_, directory.size(), Checksum(directory)}) + directory;
  for (const Entry& entry : entries) {
    const std::string& value = entry.change.value;
    if (value.size() <= kLargestGathered) {
      gathered += value;
      continue;
    }
    NES_RETURN_IF_ERROR(file_->Append(std::exchange(gathered, {})));
    NES_RETURN_IF_ERROR(file_->Append(value));
  }
  return file_->Append(gathered);
}

absl::Status Segment::Vouch() { return AppendRecord("", {}); }

absl::Status Segment::Sync() {
  NES_RETURN_IF_ERROR(file_->Sync());
  synced_ = size();
  return absl::OkStatus();
}

absl::StatusOr<std::string> Segment::Read(Extent extent) const {
  NES_ASSIGN_OR_RETURN(std::string value, ReadUnchecked(extent));
  if (Checksum(value) != extent.checksum) return Damaged(extent.offset);
  return value;
}

absl::StatusOr<std::string> Segment::ReadUnchecked(Extent extent) const {
  return file_->Read(extent.offset, extent.size);
}

absl::Status Segment::Damaged(uint64_t offset) const {
  return absl::DataLossError(absl::StrFormat(
      "Committed data in %s is damaged, in %s at byte %d. Check the disk. To go on without that "
      "data, empty the folder and submit the queries anew.",
      disk_name_, FileName(number_), offset));
}

}  // namespace nes
