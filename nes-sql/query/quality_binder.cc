#include "nes-sql/query/quality_binder.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "nes-sql/binder/setting_binder.h"

namespace nes::sql {
namespace {

absl::Status CheckValueColumn(const Quality& quality, const Plan& plan) {
  Schema columns;
  plan.ForEach([&](const Plan& step) {
    const auto* source = step.As<plan::Source>();
    if (source == nullptr) return;
    for (const Column& column : source->schema) {
      if (std::ranges::count(columns, column) == 0) columns.push_back(column);
    }
  });
  NES_RETURN_IF_ERROR(
      WithContext(FindNamedColumn(quality.value_column, columns).status(),
                  "Rows are dropped as they are read, so it must be in their data"));
  for (const Column& column : columns) {
    if (quality.FindValueColumn({column}) && !IsNumber(column.type) &&
        column.type != Type::kBoolean) {
      return InvalidInput("`%s` is %s. Name a column of numbers, or a BOOLEAN one.",
                          column.name.spelling, NameOf(column.type));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Quality> BindQuality(absl::Span<const Setting> settings, const Options& options,
                                    const Plan& plan) {
  Options::Values values;
  Location last;
  Location of_column;
  const std::vector<OptionDeclaration> declared = QualityOptions();
  for (const Setting& setting : settings) {
    for (const OptionDeclaration& option : declared) {
      if (!Sets(setting, option)) continue;
      values[option.name] = options.GetText(option.name);
      last = setting.key.location;
      if (option.name == "value_column") of_column = setting.value_location;
    }
  }
  NES_ASSIGN_OR_RETURN(Quality quality, At(last, Quality::Make(std::move(values))));
  if (!quality.value.empty()) NES_RETURN_IF_ERROR(At(of_column, CheckValueColumn(quality, plan)));
  return quality;
}

std::string NoteUnmarkedShedding(const Quality& quality, const Plan& plan) {
  bool aggregates = false;
  bool is_marked = false;
  plan.ForEach([&](const Plan& step) {
    const auto* aggregate = step.As<Aggregate>();
    if (aggregate == nullptr) return;
    aggregates |= !aggregate->calls.empty();
    for (const AggregateCall& call : aggregate->calls) is_marked |= call.function->is_weighted;
  });
  if (!quality.may_shed || !aggregates || is_marked) return "";
  return "A query that sheds computes its aggregates from the rows that are left. Select "
         "SEEN_SHARE() too, so that each result says how many those were.";
}

}  // namespace nes::sql
