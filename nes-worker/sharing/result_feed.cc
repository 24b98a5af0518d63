#include "nes-worker/sharing/result_feed.h"

#include <algorithm>
#include <optional>

#include "nes-common/data/batch_codec.h"

namespace nes {
namespace {

void KeepStartsFrom(Ticks first, Rows& rows) {
  const Ticks* starts = rows.batch.columns[0].As<Ticks>();
  Selection& selection = rows.selection;
  const uint32_t* end = std::remove_if(selection.rows, selection.rows + selection.size,
                                       [&](uint32_t row) { return starts[row] < first; });
  selection.size = end - selection.rows;
}

class ResultTask final : public Task {
 public:
  ResultTask(const ResultCursor& cursor, absl::StatusOr<SharedResults::Parcel> parcel)
      : cursor_(cursor), parcel_(std::move(parcel)) {}

  absl::Status Run(Thread& thread, Pipeline pipeline) override {
    NES_RETURN_IF_ERROR(parcel_.status());
    return DecodeBatches(cursor_.schema, (*parcel_)->batches, thread.arena,
                         [&](const Batch& batch) {
                           Rows rows = Rows::Of(batch, thread.arena);
                           if (cursor_.whole_from != kStartOfTime)
                             KeepStartsFrom(cursor_.whole_from, rows);
                           return pipeline(rows);
                         });
  }

  absl::StatusOr<Progress> Retire(absl::Status outcome) override {
    NES_RETURN_IF_ERROR(parcel_.status());
    NES_RETURN_IF_ERROR(outcome);
    Progress progress = (*parcel_)->progress;
    if (cursor_.has_states) progress.whole_from = std::max(progress.whole_from, cursor_.whole_from);
    return progress;
  }

  Instant arrival() const override { return parcel_.ok() ? (*parcel_)->arrival : kUnknownInstant; }

 private:
  const ResultCursor& cursor_;
  const absl::StatusOr<SharedResults::Parcel> parcel_;
};

class ResultFeed final : public Feed {
 public:
  explicit ResultFeed(std::shared_ptr<ResultCursor> cursor)
      : cursor_(std::move(cursor)), reader_(*cursor_->entrance.reader) {}

  void Start(Wake wake) override { reader_.Start(std::move(wake)); }

  std::unique_ptr<Task> Take() override {
    if (has_ended_) return nullptr;
    absl::StatusOr<SharedResults::Parcel> parcel = Next();
    if (parcel.ok() && *parcel == nullptr) return nullptr;
    if (parcel.ok()) latest_ = (*parcel)->progress;
    has_ended_ = !parcel.ok() || latest_->ended;
    return std::make_unique<ResultTask>(*cursor_, std::move(parcel));
  }

  void Drain() override { cursor_->on_drain(cursor_); }
  void Dismiss() override { reader_.EndHere(); }
  FeedState Survey() const override {
    return {.connection = {.description = reader_.DescribeLag()}};
  }

 private:
  absl::StatusOr<SharedResults::Parcel> Next() {
    if (!latest_) return std::make_shared<ResultCodec::Parcel>("", cursor_->entrance.progress);
    absl::StatusOr<SharedResults::Parcel> parcel = reader_.Take();
    if (!parcel.ok() || *parcel != nullptr || !reader_.is_at_end()) return parcel;
    Progress last = *latest_;
    last.ended = true;
    last.is_suspended = false;
    return std::make_shared<ResultCodec::Parcel>("", last);
  }

  const std::shared_ptr<ResultCursor> cursor_;
  SharedResults::Reader& reader_;
  std::optional<Progress> latest_;
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<Feed> MakeResultFeed(std::shared_ptr<ResultCursor> cursor) {
  return std::make_unique<ResultFeed>(std::move(cursor));
}

}  // namespace nes
