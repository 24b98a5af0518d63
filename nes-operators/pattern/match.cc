#include "nes-operators/pattern/match.h"

#include <algorithm>

#include "absl/container/btree_map.h"
#include "absl/container/node_hash_map.h"

#include "nes-common/status.h"
#include "nes-operators/ordered/ordered_stage.h"
#include "nes-operators/pattern/attempts.h"
#include "nes-operators/rows/key_encoder.h"

namespace nes {
namespace {

using Skip = plan::Match::Skip;

// Each row is offered to all of its key's, and one attempt's are compared with each other.
constexpr size_t kMostBranchesPerKey = 10'000;
constexpr size_t kMostBranchesPerAttempt = 1000;

class MatchLogic final : public OrderedLogic {
 public:
  MatchLogic(const plan::Match& match, const Schema& input, CompiledConditions conditions)
      : match_(match),
        keys_(input, match.order.key_columns),
        attempts_(match, input, std::move(conditions)),
        matches_(attempts_.registers().schema()),
        columns_(match.registers.size()) {}

  absl::Status Process(const Batch& rows, const Emitter& output) override {
    const Ticks* const times = rows.columns[match_.order.time_column].As<Ticks>();
    for (size_t index = 0; index < rows.size; ++index) {
      if (index == 0 || times[index] != times[index - 1])
        NES_RETURN_IF_ERROR(Expire(times[index], output));
      NES_RETURN_IF_ERROR(Offer({rows, index, ++rows_so_far_}, times[index]));
      if (matches_.size() >= kBatchRows) NES_RETURN_IF_ERROR(Flush(output));
    }
    return Flush(output);
  }

  absl::Status Pass(Ticks time, const Emitter& output) override {
    NES_RETURN_IF_ERROR(Expire(time, output));
    return Flush(output);
  }

  absl::Status Finish(const Emitter& output) override {
    while (!by_age_.empty()) NES_RETURN_IF_ERROR(EndOldest(/*has_time_run_out=*/false, output));
    return Flush(output);
  }

  Ticks Promise(Ticks time, bool /*is_live*/) const override {
    return by_age_.empty() ? time : std::min(time, oldest().start);
  }

  std::optional<Ticks> Due() const override {
    if (by_age_.empty() || !match_.longest) return std::nullopt;
    return oldest().start + *match_.longest + 1;
  }

  void Save(StateWriter& writer) const override {
    writer.WriteNumber(static_cast<int64_t>(rows_so_far_));
    for (const auto& [first_row, entry] : by_age_) {
      writer.BeginEntry();
      writer.WriteBytes(entry->first);
      for (const Attempt& attempt : entry->second.attempts) {
        writer.BeginEntry();
        attempts_.Save(attempt, writer);
      }
      writer.EndList();
    }
    writer.EndList();
  }

  void Restore(StateReader& reader) override {
    rows_so_far_ = reader.ReadNumber();
    while (reader.HasEntry()) {
      Entry& entry = *partitions_.try_emplace(reader.ReadBytes()).first;
      while (reader.HasEntry()) entry.second.attempts.push_back(attempts_.Restore(reader));
      reader.Expect(File(entry).ok());
    }
  }

 private:
  struct Partition {
    std::vector<Attempt> attempts;  // The oldest first.
    uint64_t filed_under = 0;       // In by_age_. Rows count from 1.
    size_t weight = 0;
  };

  using Partitions = absl::node_hash_map<std::string, Partition>;
  using Entry = Partitions::value_type;

  const Attempt& oldest() const { return by_age_.begin()->second->second.attempts.front(); }

  absl::Status Offer(const OfferedRow& row, Ticks time) {
    std::optional<Attempt> begun = attempts_.Begin(row, time);
    if (!begun && partitions_.empty()) return attempts_.status();
    const absl::string_view key = keys_.Encode(row.batch, row.index);
    const auto entry = begun ? partitions_.try_emplace(key).first : partitions_.find(key);
    if (entry == partitions_.end()) return attempts_.status();

    std::vector<Attempt>& attempts = entry->second.attempts;
    for (Attempt& attempt : attempts) attempts_.Advance(attempt, row);
    if (begun) attempts.push_back(*std::move(begun));
    NES_RETURN_IF_ERROR(attempts_.status());
    return Settle(*entry);
  }

  absl::Status Expire(Ticks time, const Emitter& output) {
    while (Due().value_or(kEndOfTime) <= std::min(time, kEndOfTime - 1))
      NES_RETURN_IF_ERROR(EndOldest(/*has_time_run_out=*/true, output));
    return absl::OkStatus();
  }

  absl::Status EndOldest(bool has_time_run_out, const Emitter& output) {
    Entry& entry = *by_age_.begin()->second;
    attempts_.End(entry.second.attempts.front(), has_time_run_out);
    NES_RETURN_IF_ERROR(Settle(entry));
    return matches_.size() < kBatchRows ? absl::OkStatus() : Flush(output);
  }

  // Emits what is decided. The partition goes if that leaves it empty.
  absl::Status Settle(Entry& entry) {
    std::vector<Attempt>& attempts = entry.second.attempts;
    if (match_.skip == Skip::kNone) {
      std::erase_if(attempts, [&](const Attempt& attempt) {
        if (attempt.is_decided() && attempt.found) Emit(attempt.found->cells);
        return attempt.is_decided();
      });
    } else {
      NES_RETURN_IF_ERROR(SettleInTurn(attempts));
    }
    return File(entry);
  }

  // An attempt counts only if no earlier one skips it, so it has to wait for those.
  absl::Status SettleInTurn(std::vector<Attempt>& attempts) {
    auto first = attempts.begin();
    while (first != attempts.end() && first->is_decided()) {
      uint64_t next_row = first->first_row + 1;
      if (first->found) {
        Emit(first->found->cells);
        NES_ASSIGN_OR_RETURN(next_row, FindNextRow(*first));
      }
      while (first != attempts.end() && first->first_row < next_row) ++first;
    }
    attempts.erase(attempts.begin(), first);
    if (match_.skip == Skip::kPastLastRow && attempts.size() > 1) DropOvertaken(attempts);
    std::erase_if(attempts, [](const Attempt& attempt) { return attempt.has_failed(); });
    return absl::OkStatus();
  }

  // The first attempt skips all that begin within what it has found, and all so far if it finds
  // more. So a later branch that is like one of its own can never matter, unless that has more
  // time.
  void DropOvertaken(std::vector<Attempt>& attempts) const {
    const Attempt& first = attempts.front();
    for (Attempt& later : absl::MakeSpan(attempts).subspan(1)) {
      if (first.found && later.first_row <= first.found->last_row) {
        later = {};
      } else if (!match_.longest) {
        attempts_.DropRepeats(first, later);
      }
    }
  }

  // The one with which the search goes on after that attempt's match.
  absl::StatusOr<uint64_t> FindNextRow(const Attempt& attempt) const {
    if (match_.skip == Skip::kPastLastRow) return attempt.found->last_row + 1;
    const RegisterCell& row = attempt.found->cells[match_.skip_register];
    if (row.has_row && row.As<uint64_t>() > attempt.first_row) return row.As<uint64_t>();
    return InvalidInput(
        "AFTER MATCH SKIP TO %s cannot go on, since in the match at %s that is %s. Skip to a "
        "variable that always has a later row, or TO NEXT ROW.",
        match_.registers[match_.skip_register].name.spelling, match_.window.Print(attempt.start),
        row.has_row ? "the first row" : "no row");
  }

  // Brings the bookkeeping up to date after a change.
  absl::Status File(Entry& entry) {
    Partition& partition = entry.second;
    size_t weight = 0;
    for (const Attempt& attempt : partition.attempts) {
      if (attempt.branches.size() > kMostBranchesPerAttempt) return RefuseAmbiguity();
      weight += std::max<size_t>(attempt.branches.size(), 1);
    }
    if (weight > kMostBranchesPerKey) return RefuseCrowd();
    weight_ += weight - std::exchange(partition.weight, weight);

    const uint64_t first_row = weight == 0 ? 0 : partition.attempts.front().first_row;
    if (first_row != partition.filed_under) {
      by_age_.erase(std::exchange(partition.filed_under, first_row));
      if (weight > 0) by_age_.insert(by_age_.end(), {first_row, &entry});
    }
    if (weight == 0) partitions_.erase(partitions_.find(entry.first));
    return absl::OkStatus();
  }

  absl::Status RefuseAmbiguity() const {
    return InvalidInput(
        "The pattern %s fits the same rows in more than %d ways. Define its variables so that a "
        "row fits fewer of them, or bound its repetitions.",
        match_.text, kMostBranchesPerAttempt);
  }

  absl::Status RefuseCrowd() const {
    return InvalidInput(
        "The pattern %s has more than %d partial matches for one key. Let fewer rows begin one, "
        "or give it a shorter WITHIN, or more keys in PARTITION BY.",
        match_.text, kMostBranchesPerKey);
  }

  void Emit(const Cells& cells) {
    for (size_t index = 0; index < cells.size(); ++index)
      columns_[index] = attempts_.registers().AsColumn(index, cells[index]);
    matches_.Append({.columns = absl::MakeSpan(columns_), .size = 1}, 0, 1);
  }

  absl::Status Flush(const Emitter& output) {
    charge_.Set((weight_ * (sizeof(Attempt) + (columns_.size() * sizeof(RegisterCell)))) +
                (partitions_.size() * 2 * sizeof(Entry)));
    NES_RETURN_IF_ERROR(output.Emit(matches_.batch()));
    matches_.Clear();
    return absl::OkStatus();
  }

  const plan::Match match_;
  KeyEncoder keys_;
  Attempts attempts_;

  Partitions partitions_;
  absl::btree_map<uint64_t, Entry*> by_age_;  // By the first row of their oldest attempts.
  uint64_t rows_so_far_ = 0;
  size_t weight_ = 0;  // Of all partitions: about how many sets of cells they have.
  MemoryCharge charge_;

  RowBuffer matches_;
  std::vector<ColumnData> columns_;
};

}  // namespace

std::unique_ptr<Operator> MakeMatch(const plan::Match& match, const Schema& input,
                                    CompiledConditions conditions, const OperatorContext& context) {
  return MakeOrderedStage(OrderedBy(match.order, match.window, input),
                          std::make_unique<MatchLogic>(match, input, std::move(conditions)),
                          context);
}

}  // namespace nes
