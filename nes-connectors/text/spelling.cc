#include "nes-connectors/text/spelling.h"

#include <algorithm>
#include <functional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "nes-common/suggestion.h"
#include "nes-connectors/text/values/local_number.h"
#include "nes-connectors/text/values/timestamp_reader.h"

namespace nes {
namespace {

// More than a few corrupt values could outvote.
constexpr size_t kEnoughVotes = 100;

// The one finding that all columns with an opinion share.
template <typename Tallies, typename Finding>
auto Consensus(const Tallies& tallies, Finding finding) {
  decltype(std::invoke(finding, tallies.front())) shared;
  for (const auto& tally : tallies) {
    const auto own = std::invoke(finding, tally);
    if (own && shared && own != shared) return decltype(shared)();
    if (own) shared = own;
  }
  return shared;
}

bool DependsOnOrder(const LocalTime& time) {
  return std::ranges::count(time.days, time.days.front()) != std::ssize(time.days);
}

std::string DescribeTimes(const std::string& example, std::optional<DateOrder> order) {
  const std::optional<LocalTime> local = ScanLocalTime(example);
  if (!local) return absl::StrCat("time_unit = '", GuessTimeUnit(example).value_or(""), "'");
  if (!order && local->is_usually_day_first) order = DateOrder::kDayFirst;
  if (!order) return absl::StrCat("no time_format, since ", Excerpt(example), " is ambiguous");
  return absl::StrCat("time_format = '", TimeFormatFor(example, *order), "'");
}

}  // namespace

std::optional<char> SpellingSurvey::Tally::mark() const {
  if (points == commas) return std::nullopt;
  return points > commas ? '.' : ',';
}

std::optional<DateOrder> SpellingSurvey::Tally::order() const {
  const auto* fewest = std::ranges::min_element(misfits);
  if (std::ranges::count(misfits, *fewest) > 1) return std::nullopt;
  return kDateOrders[fewest - misfits.begin()];
}

SpellingSurvey::SpellingSurvey(const Schema& schema) {
  tallies_.reserve(schema.size());
  for (const Column& column : schema) tallies_.push_back({.column = column});
}

bool SpellingSurvey::IsOpen(size_t column) const {
  const Tally& tally = tallies_[column];
  if (IsNumber(tally.column.type)) return tally.points + tally.commas < kEnoughVotes;
  const size_t votes = std::max(tally.misfits[0], tally.misfits[1]);
  return tally.column.type == Type::kTimestamp && (!tally.order() || votes < kEnoughVotes) &&
         (tally.plain_times < kEnoughVotes || tally.misfits != decltype(tally.misfits){});
}

void SpellingSurvey::Add(size_t column, absl::string_view value) {
  Tally& tally = tallies_[column];
  if (IsNumber(tally.column.type)) {
    if (std::ranges::none_of(value, [](char byte) { return byte == '.' || byte == ','; })) {
      tally.has_integers =
          tally.has_integers || (!value.empty() && absl::ascii_isdigit(value.back()));
      return;
    }
    const MarkEvidence evidence = WeighNumber(value);
    tally.points += evidence == MarkEvidence::kPoint ? 1 : 0;
    tally.commas += evidence == MarkEvidence::kComma ? 1 : 0;
    return;
  }
  const std::optional<LocalTime> time = ScanLocalTime(value);
  const bool depends_on_order = time && DependsOnOrder(*time);
  const bool is_number = !time && GuessTimeUnit(value);
  if (tally.example.empty() && (depends_on_order || is_number)) tally.example = std::string(value);
  if (!depends_on_order) {
    tally.plain_times += time || is_number ? 1 : 0;
    return;
  }
  for (size_t order = 0; order < kDateOrders.size(); ++order)
    tally.misfits[order] += time->days[order] ? 0 : 1;
}

std::vector<Spelling> SpellingSurvey::Conclude(const Spelling& usual) const {
  Spelling shared = usual;
  if (const auto mark = Consensus(tallies_, &Tally::mark); mark && !usual.decimal_mark)
    shared.decimal_mark = mark;
  shared.date_order = Consensus(tallies_, &Tally::order);
  std::vector<Spelling> spellings(tallies_.size(), shared);
  for (size_t column = 0; column < tallies_.size(); ++column) {
    const Tally& tally = tallies_[column];
    if (tally.mark() && !usual.decimal_mark) spellings[column].decimal_mark = tally.mark();
    if (tally.has_integers && usual.doubts_point_among_integers)
      spellings[column].trusts_point = false;
    if (tally.order()) spellings[column].date_order = tally.order();
  }
  return spellings;
}

std::vector<std::string> SpellingSurvey::Describe(const Spelling& usual,
                                                  const Options& options) const {
  const std::vector<Spelling> spellings = Conclude(usual);
  const std::optional<char> shared_mark = Consensus(tallies_, &Tally::mark);
  std::vector<std::string> findings;
  const auto describe_mark = [](char mark) {
    return absl::StrCat("decimal_mark = '", std::string(1, mark), "'");
  };
  if (shared_mark && !usual.decimal_mark) findings.push_back(describe_mark(*shared_mark));
  for (size_t column = 0; column < tallies_.size(); ++column) {
    const Tally& tally = tallies_[column];
    const std::string for_column = absl::StrCat(" for `", tally.column.name.spelling, "`");
    if (tally.mark() && !shared_mark && !usual.decimal_mark)
      findings.push_back(describe_mark(*tally.mark()) + for_column);
    if (tally.example.empty() || options.Has("time_unit") || options.Has("time_format")) continue;
    findings.push_back(DescribeTimes(tally.example, spellings[column].date_order) + for_column);
  }
  return findings;
}

}  // namespace nes
