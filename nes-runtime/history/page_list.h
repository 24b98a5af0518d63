#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-runtime/journal/journal.h"

namespace nes {

namespace proto {
class StoredPage;
}  // namespace proto

// The bytes of one history, and when each was written. A position counts all bytes that it has ever
// had. Each write is stored by itself at first, and later again as part of a page, so that a
// trickle of rows does not swell the journal's index. Not safe for concurrent use.
class PageList {
 public:
  struct Page {
    uint64_t begin = 0;
    uint64_t end = 0;
    absl::Time newest;
    std::shared_ptr<proto::StoredPage> content;  // Null if it is only on disk.
  };

  // `journal` is null, or must outlive it. Its entries' names begin with `prefix`.
  PageList(Journal* journal, std::string prefix) : journal_(journal), prefix_(std::move(prefix)) {}

  absl::Status Load(uint64_t end);

  uint64_t begin() const { return pages_.empty() ? end_ : pages_.front().begin; }
  uint64_t end() const { return end_; }
  const std::deque<Page>& pages() const { return pages_; }

  // REQUIRES: begin() <= position < end().
  const Page& PageAt(uint64_t position) const;
  absl::Time TimeAt(uint64_t position) const;  // For a page on disk, that of its last write.

  // Where the first write at or after `time` begins, or the end.
  absl::StatusOr<uint64_t> Find(absl::Time time) const;

  // Of a page that is only on disk. It is safe for concurrent use with all methods.
  absl::StatusOr<std::shared_ptr<proto::StoredPage>> Fetch(const Page& page) const;

  // Later writes never get an earlier time.
  void Append(absl::string_view bytes, absl::Time now, Transaction& transaction);

  // Begins a new page if the last one's first write is older.
  void SealIfBefore(absl::Time time, Transaction& transaction);

  // Of those that are sealed, drops the pages that end at or before `position`.
  void DropUntil(uint64_t position, Transaction& transaction);

  // The pages up to this, an earlier sealed_end(), are on disk.
  void NoteStored(uint64_t position);

  // Where the page begins that still takes writes, or the end.
  uint64_t sealed_end() const { return sealed_end_; }

 private:
  void Extend(absl::string_view bytes, absl::Time time);
  void Seal(Transaction& transaction);

  Journal* const journal_;
  const std::string prefix_;
  std::deque<Page> pages_;
  uint64_t sealed_end_ = 0;
  uint64_t end_ = 0;
};

}  // namespace nes
