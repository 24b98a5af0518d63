#include "nes-federation/flink/flink_query.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

#include "nes-common/status.h"
#include "nes-federation/flink/flink_values.h"
#include "nes-plan/analysis/conjunction.h"

namespace nes::flink {
namespace {

using Texts = std::vector<std::string>;

// Flink's watermark starts at 1970 and closes no window before that, so its times run this far
// ahead.
constexpr absl::Duration kLead = absl::Hours(24 * 360'000);

absl::StatusOr<std::string> DeclareColumns(const Schema& schema) {
  Texts columns = QuoteColumns(schema);
  for (size_t index = 0; index < schema.size(); ++index) {
    NES_ASSIGN_OR_RETURN(const std::string type, TranslateType(schema[index].type));
    absl::StrAppend(&columns[index], " ", type);
  }
  return absl::StrJoin(columns, ", ");
}

std::string WriteInterval(Ticks ticks, const Window& window) {
  const absl::Duration length = ticks * window.tick();
  return absl::StrFormat(
      "INTERVAL '%d %s' DAY(6) TO SECOND(3)", length / absl::Hours(24),
      absl::FormatTime("%H:%M:%E3S", absl::UnixEpoch() + length, absl::UTCTimeZone()));
}

std::string WriteWindows(size_t input, const Window& window) {
  Texts arguments = {"TABLE " + InputTable(input), "DESCRIPTOR(nes_time)"};
  if (window.overlaps()) arguments.push_back(WriteInterval(window.advance, window));
  arguments.push_back(WriteInterval(window.size, window));
  const Ticks offset = (window.offset + (kLead / window.tick())) % window.advance;
  if (offset != 0) arguments.push_back(WriteInterval(offset, window));
  return absl::StrFormat("TABLE(%s(%s))", window.overlaps() ? "HOP" : "TUMBLE",
                         absl::StrJoin(arguments, ", "));
}

std::string WriteTicks(const std::string& bound, const Window& window) {
  return absl::StrCat("(EPOCH_MILLIS(", bound, ") - ", absl::ToInt64Milliseconds(kLead), ")",
                      window.time_type == Type::kTimestamp ? " * 1000" : "");
}

// Every step gives `nes_closed`, and then the columns of its operator.
std::string WriteSelect(const std::string& closed, Texts values, const Schema& schema) {
  const Texts names = QuoteColumns(schema);
  for (size_t index = 0; index < values.size(); ++index) {
    if (values[index] != names[index]) absl::StrAppend(&values[index], " AS ", names[index]);
  }
  return absl::StrCat("SELECT ", closed, ",\n  ", absl::StrJoin(values, ",\n  "));
}

std::string WriteFrom(const std::string& select) {
  return absl::StrCat("\nFROM (\n  ", absl::StrReplaceAll(select, {{"\n", "\n  "}}), ")");
}

std::string WriteClosed(const std::string& prefix, const Window& window) {
  return absl::StrCat("CASE WHEN ", prefix, kMarkerColumn, " THEN ",
                      WriteTicks(prefix + "window_end", window), " END AS nes_closed");
}

// `inputs` are its arguments or, if it `merges`, its state.
absl::StatusOr<std::string> WriteCall(const AggregateCall& call,
                                      absl::Span<const std::string> inputs, bool merges) {
  const std::string& name = call.function->name;
  const std::string first = inputs.empty() ? "*" : inputs[0];
  const std::string widened = absl::StrCat("CAST(", first, " AS DOUBLE)");
  if (name == "COUNT") return absl::StrCat(merges ? "SUM(" : "COUNT(", first, ")");
  if (name == "SUM") return absl::StrCat("SUM(", IsFloat(call.result.type) ? widened : first, ")");
  if (name == "AVG" && merges) return absl::StrCat("SUM(", first, ") / SUM(", inputs[1], ")");
  if (name == "AVG") return absl::StrCat("AVG(", widened, ")");
  if ((name == "MIN" || name == "MAX") && call.result.type != Type::kText)
    return absl::StrCat(name, "(", first, ")");
  return InvalidInput("Flink is not known to compute %s of these types as we do.", name);
}

absl::StatusOr<std::string> WriteAggregate(const Plan& plan) {
  const Aggregate& aggregate = *plan.As<Aggregate>();
  if (std::ranges::any_of(aggregate.keys, IsFloat, &Column::type))
    return InvalidInput("Flink would group 0.0 and -0.0 apart.");
  const Texts columns = QuoteColumns(plan.input().schema());
  absl::Span<const std::string> rest = absl::MakeConstSpan(columns).subspan(1);
  Texts groups = {"window_start", "window_end", kMarkerColumn};
  Texts values = {WriteTicks(groups[0], aggregate.window), WriteTicks(groups[1], aggregate.window)};
  for (const std::string& key : rest.first(aggregate.keys.size())) {
    groups.push_back(key);
    values.push_back(key);
  }
  rest.remove_prefix(aggregate.keys.size());
  for (const AggregateCall& call : aggregate.calls) {
    const size_t count = (aggregate.reads_states ? call.state : call.arguments).size();
    NES_ASSIGN_OR_RETURN(values.emplace_back(),
                         WriteCall(call, rest.first(count), aggregate.reads_states));
    rest.remove_prefix(count);
  }
  return absl::StrCat(WriteSelect(WriteClosed("", aggregate.window), values, plan.schema()),
                      "\nFROM ", WriteWindows(0, aggregate.window), "\nGROUP BY ",
                      absl::StrJoin(groups, ", "));
}

// Flink can then hash by it, and it holds for the markers, whose values are all zero.
bool IsKey(const Expression& condition) {
  const auto is_exact_column = [](const Expression& side) {
    const bool is_cast = side.kind() == Expression::Kind::kCall && side.function().name == "CAST";
    return !IsFloat(side.type()) &&
           (is_cast ? side.arguments()[0] : side).kind() == Expression::Kind::kColumn;
  };
  return condition.kind() == Expression::Kind::kCall && condition.function().name == "=" &&
         std::ranges::all_of(condition.arguments(), is_exact_column);
}

absl::StatusOr<std::string> WriteJoin(const Plan& plan) {
  constexpr std::array kKinds = {"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"};
  const plan::Join& join = *plan.As<plan::Join>();
  Texts pair;
  for (const std::string& name : QuoteColumns(plan.inputs()[0].schema()))
    pair.push_back("l." + name);
  for (const std::string& name : QuoteColumns(plan.inputs()[1].schema()))
    pair.push_back("r." + name);
  Texts conditions = {"l.window_start = r.window_start", "l.window_end = r.window_end",
                      "l.nes_marker = r.nes_marker"};
  for (const Expression& condition : SplitConjunction(join.condition)) {
    NES_ASSIGN_OR_RETURN(const std::string text, Translate(condition, pair));
    conditions.push_back(IsKey(condition) ? text : absl::StrCat("(l.nes_marker OR ", text, ")"));
  }
  Texts values = {WriteTicks("COALESCE(l.window_start, r.window_start)", join.window),
                  WriteTicks("COALESCE(l.window_end, r.window_end)", join.window)};
  values.insert(values.end(), pair.begin(), pair.end());
  return absl::StrFormat(
      "%s\nFROM (SELECT * FROM %s) l\n%s (SELECT * FROM %s) r\nON %s",
      WriteSelect(WriteClosed("l.", join.window), values, plan.schema()),
      WriteWindows(0, join.window),
      kKinds[(join.keeps_unmatched[0] ? 1 : 0) + (join.keeps_unmatched[1] ? 2 : 0)],
      WriteWindows(1, join.window), absl::StrJoin(conditions, "\n  AND "));
}

std::string WriteFilter(const std::string& select, const std::string& condition) {
  return absl::StrCat("SELECT *", WriteFrom(select), "\nWHERE nes_closed IS NOT NULL OR ",
                      condition);
}

absl::StatusOr<std::string> WriteWindowed(const Plan& plan) {
  const bool is_join = plan.As<plan::Join>() != nullptr;
  if (!is_join && plan.As<Aggregate>() == nullptr)
    return InvalidInput("Of the operators with a window, Flink gets only aggregates and joins.");
  NES_ASSIGN_OR_RETURN(const std::string select, is_join ? WriteJoin(plan) : WriteAggregate(plan));
  for (const Schema& input : plan.InputSchemas())
    NES_RETURN_IF_ERROR(DeclareColumns(input).status());
  // Our windows over integers do not begin before zero.
  const bool has_negative_starts =
      plan.window()->overlaps() && plan.window()->time_type != Type::kTimestamp;
  return has_negative_starts ? WriteFilter(select, QuoteColumns(plan.schema())[0] + " >= 0")
                             : select;
}

absl::StatusOr<std::string> WriteStep(const Plan& plan) {
  if (plan.window() != nullptr) return WriteWindowed(plan);
  NES_ASSIGN_OR_RETURN(const std::string input, WriteStep(plan.input()));
  const Texts columns = QuoteColumns(plan.input().schema());
  if (const auto* filter = plan.As<plan::Filter>()) {
    NES_ASSIGN_OR_RETURN(const std::string condition, Translate(filter->condition, columns));
    return WriteFilter(input, condition);
  }
  Texts values;
  for (const Expression& expression : plan.As<plan::Project>()->expressions) {
    NES_ASSIGN_OR_RETURN(values.emplace_back(), Translate(expression, columns));
  }
  if (values.empty()) return InvalidInput("Flink needs a column to give.");
  return WriteSelect("nes_closed", values, plan.schema()) + WriteFrom(input);
}

std::string WriteStorage(const std::string& folder, const std::string& table) {
  return absl::StrCat("'connector' = 'filesystem', 'format' = 'json', 'path' = ",
                      QuoteText(absl::StrCat("file://", folder, "/", table)));
}

}  // namespace

std::string InputTable(size_t input) { return absl::StrCat("input_", input); }

absl::StatusOr<std::string> WriteInsert(const Plan& top) {
  NES_ASSIGN_OR_RETURN(const std::string select, WriteStep(top));
  return absl::StrCat("INSERT INTO ", kResultTable, "\n", select);
}

// A file of results ends only between two advances of time, never for its size.
absl::StatusOr<Texts> WriteTables(const Plan& delegate, const std::string& folder) {
  Texts statements;
  for (const Schema& input : delegate.InputSchemas()) {
    const std::string table = InputTable(statements.size());
    NES_ASSIGN_OR_RETURN(const std::string columns, DeclareColumns(input));
    statements.push_back(absl::StrFormat(
        "CREATE TABLE %1$s (%2$s BOOLEAN, %3$s BIGINT, %4$s, "
        "nes_time AS TO_TIMESTAMP_LTZ(%3$s + %6$d, 3), "
        "WATERMARK FOR nes_time AS TO_TIMESTAMP_LTZ(CASE WHEN %2$s THEN %3$s + %6$d END, 3)) "
        "WITH (%5$s, 'source.monitor-interval' = '100 ms')",
        table, kMarkerColumn, kMillisecondsColumn, columns, WriteStorage(folder, table),
        absl::ToInt64Milliseconds(kLead)));
  }
  NES_ASSIGN_OR_RETURN(const std::string columns, DeclareColumns(delegate.schema()));
  statements.push_back(
      absl::StrFormat("CREATE TABLE %s (nes_closed BIGINT, %s) WITH (%s, "
                      "'sink.rolling-policy.file-size' = '1000 tb', "
                      "'sink.rolling-policy.rollover-interval' = '1 ms', "
                      "'sink.rolling-policy.check-interval' = '100 ms')",
                      kResultTable, columns, WriteStorage(folder, kResultTable)));
  return statements;
}

// Results show at checkpoints. A restart would read files again that are gone.
Texts JobSettings(const std::string& job_name) {
  return {"pipeline.name=" + job_name,
          "parallelism.default=1",
          "table.exec.resource.default-parallelism=1",
          "table.local-time-zone=UTC",
          "table.exec.source.idle-timeout=0 ms",
          "table.exec.mini-batch.enabled=false",
          "pipeline.operator-chaining.enabled=true",
          "pipeline.auto-watermark-interval=50 ms",
          "execution.checkpointing.interval=200 ms",
          "execution.checkpointing.min-pause=100 ms",
          "execution.checkpointing.unaligned.enabled=false",
          "restart-strategy.type=none"};
}

}  // namespace nes::flink
