// An operator's state as bytes, the same on every CPU and under any number of threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/batch.h"

namespace nes {

class StateWriter {
 public:
  explicit StateWriter(Arena& arena) : arena_(arena) {}

  Arena& arena() const { return arena_; }

  void WriteNumber(int64_t number);
  void WriteFlag(bool flag) { bytes_ += flag ? '\1' : '\0'; }
  void WriteBytes(absl::string_view bytes);

  // Those from `first` on.
  void WriteRows(const Schema& schema, const Batch& rows, size_t first = 0);

  // A list is any number of entries, and then its end.
  void BeginEntry() { WriteFlag(true); }
  void EndList() { WriteFlag(false); }

  std::string Finish() && { return std::move(bytes_); }

 private:
  Arena& arena_;
  std::string bytes_;
};

// Reads what a StateWriter wrote, in the same order. After the first error it gives only zeros and
// ends of lists, so a caller need not check each step.
class StateReader {
 public:
  StateReader(absl::string_view bytes, Arena& arena) : rest_(bytes), arena_(arena) {}

  Arena& arena() const { return arena_; }

  int64_t ReadNumber();
  bool ReadFlag();
  absl::string_view ReadBytes();

  // In any number of batches.
  void ReadRows(const Schema& schema, absl::FunctionRef<absl::Status(const Batch&)> consume);

  bool HasEntry() { return ReadFlag(); }

  // Returns `is_sound`, and makes an error of it if that is false.
  bool Expect(bool is_sound);

  // An error too if bytes are left over.
  absl::Status Finish() &&;

 private:
  absl::string_view Take(uint64_t size);

  absl::string_view rest_;
  Arena& arena_;
  absl::Status status_;
};

}  // namespace nes
