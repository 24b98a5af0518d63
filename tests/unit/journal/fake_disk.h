#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <string>

#include "nes-common/file/disk.h"

namespace nes::test {

// Does the worst that Disk allows. Not safe for concurrent use.
class FakeDisk final : public Disk {
 public:
  struct Content {
    std::string bytes;
    std::string synced;
  };

  explicit FakeDisk(uint64_t seed = 0) : random_(seed) {}

  std::string name() const override { return "the fake disk"; }
  absl::StatusOr<std::vector<std::string>> List() const override;
  bool IsNearlyFull() const override { return is_nearly_full; }
  absl::StatusOr<std::shared_ptr<DiskFile>> Open(const std::string& name) override;
  absl::Status Remove(const std::string& name) override;
  absl::Status SyncFolder() override;

  // Loses, tears and garbles what has not been synced.
  void CutPower();

  uint64_t used() const;
  std::map<std::string, std::shared_ptr<Content>>& files() { return files_; }

  // After so many further changes and syncs, all fail.
  uint64_t steps_left = UINT64_MAX;
  uint64_t capacity = UINT64_MAX;
  bool ignores_syncs = false;
  bool is_nearly_full = false;

 private:
  class File;

  absl::Status Step();
  void Tear(Content& content);

  std::mt19937_64 random_;
  std::map<std::string, std::shared_ptr<Content>> files_;
  std::map<std::string, std::shared_ptr<Content>> synced_files_;
};

}  // namespace nes::test
