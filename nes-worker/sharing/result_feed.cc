#include "nes-worker/sharing/result_feed.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "nes-common/data/batch_codec.h"

namespace nes {
namespace {

class ResultTask final : public Task {
 public:
  ResultTask(const ResultCursor::Terms& terms, absl::StatusOr<SharedResults::Parcel> parcel)
      : terms_(terms), parcel_(std::move(parcel)) {}

  absl::Status Run(Thread& thread, Pipeline pipeline) override {
    NES_RETURN_IF_ERROR(parcel_.status());
    return DecodeBatches(terms_.schema, (*parcel_)->batches, thread.arena, [&](const Batch& batch) {
      Rows rows = Rows::Of(batch, thread.arena);
      const Ticks* starts = batch.columns[0].As<Ticks>();
      const uint32_t* end =
          std::remove_if(rows.selection.rows, rows.selection.rows + batch.size,
                         [&](uint32_t row) { return starts[row] < terms_.whole_from; });
      rows.selection.size = end - rows.selection.rows;
      return pipeline(rows);
    });
  }

  absl::StatusOr<Progress> Retire(absl::Status outcome) override {
    NES_RETURN_IF_ERROR(parcel_.status());
    NES_RETURN_IF_ERROR(outcome);
    Progress progress = (*parcel_)->progress;
    if (terms_.has_partial_states) progress.whole_from = terms_.whole_from;
    return progress;
  }

 private:
  const ResultCursor::Terms& terms_;
  const absl::StatusOr<SharedResults::Parcel> parcel_;
};

}  // namespace

class ResultCursor::ResultFeed final : public Feed {
 public:
  explicit ResultFeed(std::shared_ptr<ResultCursor> cursor) : cursor_(std::move(cursor)) {}

  void Start(Wake wake) override { cursor_->reader_->Start(std::move(wake)); }

  std::unique_ptr<Task> Take() override {
    if (has_ended_) return nullptr;
    absl::StatusOr<SharedResults::Parcel> parcel = Next();
    if (parcel.ok() && *parcel == nullptr) return nullptr;
    if (parcel.ok()) latest_ = (*parcel)->progress;
    has_ended_ = !parcel.ok() || latest_->ended;
    return std::make_unique<ResultTask>(cursor_->terms_, std::move(parcel));
  }

  void Dismiss() override { cursor_->reader_->EndHere(); }

 private:
  absl::StatusOr<SharedResults::Parcel> Next() {
    if (!latest_) return std::make_shared<ResultCodec::Parcel>("", cursor_->terms_.initial);
    absl::StatusOr<SharedResults::Parcel> parcel = cursor_->reader_->Take();
    if (!parcel.ok() || *parcel != nullptr || !cursor_->reader_->is_at_end()) return parcel;
    const std::scoped_lock lock(cursor_->mutex_);
    Progress last = *latest_;
    last.ended = true;
    last.is_suspended = cursor_->is_suspended_;
    return std::make_shared<ResultCodec::Parcel>(std::move(cursor_->farewell_), last);
  }

  const std::shared_ptr<ResultCursor> cursor_;
  std::optional<Progress> latest_;
  bool has_ended_ = false;
};

void ResultCursor::EndHere(bool is_suspended, std::string farewell) {
  const std::scoped_lock lock(mutex_);
  is_suspended_ = is_suspended;
  farewell_ = std::move(farewell);
  reader_->EndHere();
}

std::unique_ptr<Feed> ResultCursor::MakeFeed(std::shared_ptr<ResultCursor> cursor) {
  return std::make_unique<ResultFeed>(std::move(cursor));
}

}  // namespace nes
