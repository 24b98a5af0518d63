#include "nes-runtime/input/messages/deduplication.h"

#include <algorithm>
#include <deque>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

#include "nes-common/data/key_hash.h"
#include "nes-common/status.h"
#include "nes-runtime/message.h"

namespace nes {
namespace {

constexpr uint64_t kNoKey = 0;

class DeduplicatingIntake final : public ForwardingIntake {
 public:
  DeduplicatingIntake(std::unique_ptr<Intake> intake, Schema schema,
                      std::vector<size_t> key_columns)
      : ForwardingIntake(std::move(intake)),
        schema_(std::move(schema)),
        key_columns_(std::move(key_columns)) {}

  // Returns whether the key is new.
  bool Remember(uint64_t key) {
    if (!keys_.insert(key).second) return false;
    order_.push_back(key);
    if (order_.size() > kRememberedKeys) {
      keys_.erase(order_.front());
      order_.pop_front();
    }
    return true;
  }

  std::optional<Portion> Claim() override {
    std::optional<Portion> portion = inner().Claim();
    if (!portion) return portion;
    portion->read = [this, read = std::move(portion->read)](Arena& arena) mutable {
      absl::StatusOr<RecordRun> run = read(arena);
      if (run.ok() && run->format != nullptr) Sift(*run, arena);
      return run;
    };
    return portion;
  }

 private:
  absl::Span<uint64_t> ComputeKeys(Records& records) {
    const absl::Span<uint64_t> keys(scratch_.Allocate<uint64_t>(records.size()), records.size());
    Schema columns;
    std::vector<ColumnData> values;
    for (const size_t column : key_columns_) {
      columns.push_back({.type = schema_[column].type, .nullable = true});
      values.push_back(AllocateColumn(columns.back(), keys.size(), scratch_));
      std::vector<uint32_t> unread;
      records.Convert(column, SelectAll(keys.size(), scratch_), values.back(), unread);
      for (const uint32_t record : unread) values.back().SetNull(record);
    }
    HashKeys(columns, values, 0, keys);
    for (size_t record = 0; record < keys.size(); ++record) {
      if (std::ranges::any_of(values, [&](ColumnData data) { return data.IsNull(record); }))
        keys[record] = kNoKey;
    }
    return keys;
  }

  // The offsets of the messages that have come before, in order.
  std::vector<size_t> FindRepeats(RecordRun& run) {
    const Arena::Scope scope(scratch_);
    const std::unique_ptr<Records> records =
        run.format->Split(run.records, 0, scratch_, [](size_t /*offset*/, auto /*reason*/) {});
    std::vector<size_t> repeats;
    if (records->size() == 0) return repeats;
    const absl::Span<uint64_t> keys = ComputeKeys(*records);
    for (uint32_t record = 0; record < keys.size();) {
      const size_t offset = records->OffsetOf(record);
      bool has_news = false;
      for (; record < keys.size() && records->OffsetOf(record) == offset; ++record) {
        const bool is_new = keys[record] != kNoKey && Remember(keys[record]);
        if (is_new) run.new_keys.push_back(keys[record]);
        has_news = has_news || is_new || keys[record] == kNoKey;
      }
      if (!has_news) repeats.push_back(offset);
    }
    return repeats;
  }

  void Sift(RecordRun& run, Arena& arena) {
    const std::vector<size_t> repeats = FindRepeats(run);
    if (repeats.empty()) return;
    const absl::string_view all = run.records.view();
    std::string kept;
    size_t next = 0;
    for (const size_t repeat : repeats) {
      absl::StrAppend(&kept, all.substr(next, repeat - next));
      next = repeat + MeasureMessage(all.substr(repeat));
    }
    absl::StrAppend(&kept, all.substr(next));
    run.records = arena.Copy(kept);
  }

  const Schema schema_;
  const std::vector<size_t> key_columns_;
  absl::flat_hash_set<uint64_t> keys_;
  std::deque<uint64_t> order_;
  Arena scratch_ = Arena::ForScratch();
};

}  // namespace

absl::StatusOr<std::unique_ptr<Intake>> Deduplicate(std::unique_ptr<Intake> intake,
                                                    const plan::Source& source,
                                                    absl::Span<const uint64_t> earlier_keys) {
  NES_ASSIGN_OR_RETURN(std::vector<size_t> key_columns,
                       FindListedColumns(source.connector.options, kDeduplicateBy, source.schema));
  auto sifting = std::make_unique<DeduplicatingIntake>(std::move(intake), source.schema,
                                                       std::move(key_columns));
  for (const uint64_t key : earlier_keys) sifting->Remember(key);
  return sifting;
}

}  // namespace nes
