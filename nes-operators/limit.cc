#include "nes-operators/limit.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "nes-common/status.h"
#include "nes-operators/rows/row_buffer.h"
#include "nes-operators/saved_state.h"

namespace nes {
namespace {

// The rows [begin, end) of what one task brought.
struct Share {
  std::unique_ptr<RowBuffer> rows;
  size_t begin = 0;
  size_t end = 0;
};

class ShareTask final : public Task {
 public:
  ShareTask(std::vector<Share> shares, Progress progress)
      : shares_(std::move(shares)), progress_(progress) {}

  absl::Status Run(Thread& thread, Pipeline pipeline) override {
    for (const Share& share : shares_) {
      const Arena::Scope scope(thread.arena);
      Rows rows = Rows::Of(share.rows->batch(), thread.arena);
      rows.selection = {.rows = rows.selection.rows + share.begin, .size = share.end - share.begin};
      NES_RETURN_IF_ERROR(pipeline(rows));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Progress> Retire(absl::Status outcome) override {
    NES_RETURN_IF_ERROR(outcome);
    return progress_;
  }

 private:
  std::vector<Share> shares_;
  Progress progress_;
};

class Limit final : public Operator {
 public:
  Limit(plan::Limit limit, Schema schema) : limit_(limit), schema_(std::move(schema)) {}

  void Start(Wake wake) override { wake_ = std::move(wake); }
  bool is_satisfied() const override { return counted_ == limit_.end; }

  absl::Status Consume(const Batch& batch, Origin origin, Thread& /*thread*/) override {
    std::unique_lock lock(mutex_);
    std::unique_ptr<RowBuffer>& rows = unretired_[origin.task];
    if (rows == nullptr) rows = std::make_unique<RowBuffer>(schema_);
    lock.unlock();
    // After UNNEST one task may bring any number of batches.
    const uint64_t wanted = limit_.end - counted_;
    if (rows->size() < wanted)
      rows->Append(batch, 0, std::min<uint64_t>(batch.size, wanted - rows->size()));
    return absl::OkStatus();
  }

  void Advance(const Progress& progress, uint64_t task) override {
    {
      const std::scoped_lock lock(mutex_);
      if (auto entry = unretired_.extract(task)) Count(std::move(entry.mapped()));
      input_ = progress;
    }
    wake_();
  }

  std::unique_ptr<Task> Take() override {
    const std::scoped_lock lock(mutex_);
    Progress progress = input_;
    if (is_satisfied())
      progress = {.watermark = kEndOfTime, .ended = true, .last_watermark = input_.last_watermark};
    if (std::exchange(reported_, progress) == progress && shares_.empty()) return nullptr;
    return std::make_unique<ShareTask>(std::exchange(shares_, {}), progress);
  }

  std::string Save(Arena& arena) const override {
    StateWriter writer(arena);
    writer.WriteNumber(static_cast<int64_t>(counted_));
    return std::move(writer).Finish();
  }

  absl::Status Restore(absl::string_view state, Thread& thread) override {
    StateReader reader(state, thread.arena);
    counted_ = std::min<uint64_t>(reader.ReadNumber(), limit_.end);
    return std::move(reader).Finish();
  }

  void RestoreEnded() override {
    counted_ = limit_.end;
    wake_();
  }

 private:
  void Count(std::unique_ptr<RowBuffer> rows) {
    const uint64_t before = counted_;
    const size_t begin = std::max(limit_.first, before) - before;
    const size_t end = std::min<uint64_t>(rows->size(), limit_.end - before);
    if (begin < end) shares_.push_back({.rows = std::move(rows), .begin = begin, .end = end});
    counted_ = limit_.ends_after_any && begin < end ? limit_.end : before + end;
  }

  const plan::Limit limit_;
  const Schema schema_;
  Wake wake_;
  std::atomic<uint64_t> counted_ = 0;

  std::mutex mutex_;
  std::map<uint64_t, std::unique_ptr<RowBuffer>> unretired_;  // By task.
  std::vector<Share> shares_;
  Progress input_;
  Progress reported_;
};

}  // namespace

std::unique_ptr<Operator> MakeLimit(plan::Limit limit, const Schema& schema) {
  return std::make_unique<Limit>(limit, schema);
}

}  // namespace nes
