#include "nes-runtime/history/page_list.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "grpc/stored.pb.h"
#include "nes-common/status.h"

namespace nes {
namespace {

constexpr size_t kPageBytes = size_t{128} << 10;
constexpr int kPageWrites = 4096;

absl::Status Inconsistent() {
  return absl::DataLossError("A part of its history is missing from the data directory.");
}

}  // namespace

absl::Status PageList::Load(uint64_t end) {
  for (const auto& [begin, size] : journal_->List(prefix_ + "summaries")) {
    NES_ASSIGN_OR_RETURN(const auto summary, journal_->ReadMessage<proto::StoredPageSummary>(
                                                 prefix_ + "summaries", begin));
    if (!pages_.empty() && begin != end_) return Inconsistent();
    sealed_end_ = end_ = begin + summary.size();
    pages_.push_back(
        {.begin = begin, .end = end_, .newest = absl::FromUnixMicros(summary.newest_time())});
  }
  for (const auto& [begin, size] : journal_->List(prefix_ + "writes")) {
    NES_ASSIGN_OR_RETURN(const auto write,
                         journal_->ReadMessage<proto::StoredPage>(prefix_ + "writes", begin));
    if (pages_.empty()) sealed_end_ = end_ = begin;
    if (begin != end_ || write.times_size() != 1) return Inconsistent();
    Extend(write.bytes(), absl::FromUnixMicros(write.times(0)));
  }
  if (pages_.empty()) sealed_end_ = end_ = end;
  return end_ == end ? absl::OkStatus() : Inconsistent();
}

const PageList::Page& PageList::PageAt(uint64_t position) const {
  return *std::ranges::upper_bound(pages_, position, {}, &Page::end);
}

absl::Time PageList::TimeAt(uint64_t position) const {
  const Page& page = PageAt(position);
  if (page.content == nullptr) return page.newest;
  const auto& offsets = page.content->offsets();
  const auto later = std::ranges::upper_bound(offsets, position - page.begin) - offsets.begin();
  return absl::FromUnixMicros(page.content->times(static_cast<int>(later - 1)));
}

absl::StatusOr<uint64_t> PageList::Find(absl::Time time) const {
  const auto page = std::ranges::lower_bound(pages_, time, {}, &Page::newest);
  if (page == pages_.end()) return end_;
  NES_ASSIGN_OR_RETURN(const std::shared_ptr<proto::StoredPage> content,
                       page->content != nullptr ? page->content : Fetch(*page));
  for (int write = 0; write < content->times_size(); ++write) {
    if (absl::FromUnixMicros(content->times(write)) >= time)
      return page->begin + content->offsets(write);
  }
  return page->end;
}

absl::StatusOr<std::shared_ptr<proto::StoredPage>> PageList::Fetch(const Page& page) const {
  NES_ASSIGN_OR_RETURN(auto content,
                       journal_->ReadMessage<proto::StoredPage>(prefix_ + "pages", page.begin));
  if (content.bytes().size() != page.end - page.begin ||
      content.offsets_size() != content.times_size())
    return Inconsistent();
  return std::make_shared<proto::StoredPage>(std::move(content));
}

void PageList::Extend(absl::string_view bytes, absl::Time time) {
  if (sealed_end_ == end_)
    pages_.push_back({.begin = end_, .content = std::make_shared<proto::StoredPage>()});
  Page& page = pages_.back();
  page.content->add_offsets(end_ - page.begin);
  page.content->add_times(absl::ToUnixMicros(time));
  page.content->mutable_bytes()->append(bytes.data(), bytes.size());
  page.newest = absl::FromUnixMicros(absl::ToUnixMicros(time));
  page.end = end_ += bytes.size();
}

void PageList::Append(absl::string_view bytes, absl::Time now, Transaction& transaction) {
  const uint64_t begin = end_;
  Extend(bytes, pages_.empty() ? now : std::max(now, pages_.back().newest));
  const Page& page = pages_.back();
  if (page.end - page.begin >= kPageBytes || page.content->times_size() >= kPageWrites)
    return Seal(transaction);
  if (journal_ == nullptr) return;
  proto::StoredPage write;
  write.set_bytes(bytes.data(), bytes.size());
  write.add_times(absl::ToUnixMicros(page.newest));
  transaction.Put(prefix_ + "writes", begin, write.SerializeAsString());
}

void PageList::SealIfBefore(absl::Time time, Transaction& transaction) {
  if (sealed_end_ < end_ && TimeAt(sealed_end_) < time) Seal(transaction);
}

void PageList::Seal(Transaction& transaction) {
  const Page& page = pages_.back();
  sealed_end_ = end_;
  if (journal_ == nullptr) return page.content->mutable_bytes()->shrink_to_fit();
  proto::StoredPageSummary summary;
  summary.set_size(page.end - page.begin);
  summary.set_newest_time(absl::ToUnixMicros(page.newest));
  transaction.Put(prefix_ + "summaries", page.begin, summary.SerializeAsString());
  transaction.Put(prefix_ + "pages", page.begin, page.content->SerializeAsString());
  transaction.EraseBelow(prefix_ + "writes", end_);
}

void PageList::DropUntil(uint64_t position, Transaction& transaction) {
  const uint64_t before = begin();
  while (!pages_.empty() && pages_.front().end <= std::min(position, sealed_end_))
    pages_.pop_front();
  if (begin() == before) return;
  transaction.EraseBelow(prefix_ + "summaries", begin());
  transaction.EraseBelow(prefix_ + "pages", begin());
}

void PageList::NoteStored(uint64_t position) {
  for (Page& page : std::views::reverse(pages_)) {
    if (page.content == nullptr) return;
    if (page.end <= position) page.content = nullptr;
  }
}

}  // namespace nes
