#include "nes-sql/query/query_binder.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "nes-common/time/duration.h"
#include "nes-plan/history.h"
#include "nes-sql/binder/lookup.h"
#include "nes-sql/binder/setting_binder.h"
#include "nes-sql/query/block_binder.h"
#include "nes-sql/query/early_binder.h"
#include "nes-sql/query/quality_binder.h"
#include "nes-sql/query/sink_binder.h"
#include "nes-sql/tables/monitoring_select.h"
#include "nes-sql/tree/signals.h"

namespace nes::sql {
namespace {

using SourceTest = bool (*)(const Connector&);

bool IsPolled(const Connector& source) { return source.options.Has(kPollInterval); }

bool ReadsAny(SourceTest test, const Plan& plan) {
  const auto* source = plan.As<plan::Source>();
  return source != nullptr ? test(source->connector)
                           : std::ranges::any_of(plan.inputs(), std::bind_front(ReadsAny, test));
}

// REQUIRES: the sources that pass the test can take that value.
Plan SetOnSources(const char* option, const std::string& value, SourceTest test, const Plan& plan) {
  if (!ReadsAny(test, plan)) return plan;
  if (plan.inputs().empty()) {
    plan::Source source = *plan.As<plan::Source>();
    source.connector = source.connector.With(Direction::kSource, {{option, value}}).value();
    return {std::move(source), {}, plan.worker()};
  }
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) input = SetOnSources(option, value, test, input);
  return plan.WithInputs(std::move(inputs));
}

bool WaitsForTime(const Plan& plan) {
  if (plan.window() != nullptr && !plan.window()->is_whole()) return true;
  return std::ranges::any_of(plan.inputs(), WaitsForTime);
}

// Whether a valid setting makes sense beside the others, and for this plan.
absl::Status CheckSetting(const Setting& setting, const std::string& option, const Options& all,
                          const Plan& plan) {
  const Location location = setting.key.location;
  if (option == "name")
    return At(setting.value_location, CheckPlainName(all.GetText("name"), "query"));
  if (option == kPollInterval && !ReadsAny(IsPolled, plan)) {
    return ErrorAt(location, "The query reads no polled source. Give the source a `%s` too.",
                   kPollInterval);
  }
  if (option == kHistorySince && !ReadsAny(IsStream, plan))
    return ErrorAt(location, "The query reads nothing that has a history. See CREATE STREAM.");
  if (option == "replace" && !all.Has("name"))
    return ErrorAt(location, "Say which query it replaces, with name = '...'.");
  if (option == "max_wait" && !WaitsForTime(plan))
    return ErrorAt(location, "The query has no window in time, so leave out `max_wait`.");
  if (option.starts_with("rejects") && !all.Has("max_wait")) {
    return ErrorAt(location,
                   "A query's `%s` goes with `max_wait`. For bad or late records, set it on the "
                   "source.",
                   option);
  }
  return absl::OkStatus();
}

// Empty unless the query is a pattern.
std::string NameOfPattern(const Block& block) {
  const auto* select = std::get_if<Select>(block.branches.data());
  if (select == nullptr || block.branches.size() > 1) return "";
  const auto* pattern = std::get_if<std::shared_ptr<const PatternClause>>(&select->from.content);
  if (pattern == nullptr) return "";
  const std::string& name = (*pattern)->name.name.spelling;
  return CheckPlainName(name, "query").ok() ? name : "";
}

// Null unless it has a value.
const Setting* FindSetting(const Query& query, const OptionDeclaration& option) {
  const auto found = std::ranges::find_if(query.settings, [&](const Setting& setting) {
    return setting.value && Sets(setting, option);
  });
  return found == query.settings.end() ? nullptr : &*found;
}

absl::StatusOr<Plan> BindRowsOf(const Query& query, const Relations& relations) {
  const Setting* const early = FindSetting(query, ReportEveryOption());
  const Block block = early == nullptr ? query.block : MarkFinalRows(query.block);
  NES_ASSIGN_OR_RETURN(const BoundBlock rows, IsMonitoringSelect(block)
                                                  ? BindMonitoringSelect(block, relations)
                                                  : BindBlock(block, relations));
  if (early == nullptr) return rows.plan;
  NES_ASSIGN_OR_RETURN(const std::string interval,
                       At(early->value_location, CheckOption(ReportEveryOption(), *early->value)));
  return At(early->key.location, ReportEarly(rows.plan, ParseDuration(interval).value()));
}

absl::StatusOr<std::optional<Engine>> FindEngine(const Query& query, const Catalog& catalog) {
  const Setting* const named = FindSetting(query, {.name = "engine"});
  if (named == nullptr) return std::nullopt;
  NES_ASSIGN_OR_RETURN(const size_t index, LookUpEntry({{*named->value}, named->value_location},
                                                       catalog.engines, "engine"));
  return catalog.engines[index];
}

OutagePolicy OutagePolicyOf(const Options& options) {
  OutagePolicy policy{.drops_oldest = options.GetText("on_full") == "drop_oldest"};
  if (options.Has("max_wait")) policy.max_wait = options.GetDuration("max_wait");
  if (options.Has("rejects")) {
    policy.rejects = options.GetText("rejects");
    policy.rejects_size = options.GetCount("rejects_size");
  }
  return policy;
}

}  // namespace

std::vector<OptionDeclaration> QueryOptions(std::vector<std::string> placements) {
  const std::vector<OptionDeclaration> general = {
      {.name = "name",
       .aliases = {"id"},
       .summary = "What `status`, `stop` and `tail` call it. Default: a pattern's name, or "
                  "query_1, query_2 and so on."},
      {.name = "placement",
       .kind = OptionKind::kChoice,
       .choices = std::move(placements),
       .summary = "Where its operators run. Default: what `--placement` says, else nes."},
      {.name = "parallelism",
       .kind = OptionKind::kInteger,
       .least = 1,
       .most = 64,
       .default_value = "1",
       .summary = "Over how many cloud workers its keyed aggregates, joins and `OVER` are spread."},
      PollIntervalOption(
          "How often it wants a sample of its polled sources. Default: as they say."),
      {.name = "replace",
       .kind = OptionKind::kBoolean,
       .default_value = "false",
       .summary = "Take the place of another running query of that name, without its state."},
      {.name = "max_wait",
       .kind = OptionKind::kDuration,
       .summary = "If it is durable, how long windows wait for a worker that is cut off. Default: "
                  "for ever."},
      {.name = "rejects",
       .summary = "A file on its windows' worker, for the rows that `max_wait` has made late."},
      {.name = "rejects_size",
       .kind = OptionKind::kBytes,
       .default_value = "67108864",
       .summary = "The most that is written there."},
      {.name = "on_full",
       .kind = OptionKind::kChoice,
       .choices = {"wait", "drop_oldest"},
       .default_value = "wait",
       .summary = "If it is durable, what happens once its output fills a worker's "
                  "`--spool-quota`."},
  };
  const OptionDeclaration engine{
      .name = "engine", .summary = "Another engine, which is to compute the windows that it can."};
  return JoinOptions(
      {general, {HistorySinceOption(), ReportEveryOption(), engine}, QualityOptions()});
}

absl::StatusOr<BoundQuery> BindQuery(const Query& query, const Catalog& catalog,
                                     const Environment& environment) {
  NES_ASSIGN_OR_RETURN(const Plan rows,
                       BindRowsOf(query, {.catalog = catalog, .environment = environment}));
  NES_ASSIGN_OR_RETURN(Plan plan, BindInto(query, rows, catalog, environment));

  const std::vector<OptionDeclaration> declared = QueryOptions(environment.placements);
  NES_ASSIGN_OR_RETURN(Options::Values options, BindSettings(query.settings, declared, {"QUERY"}));
  if (const std::string name = NameOfPattern(query.block); !name.empty())
    options.emplace("name", name);
  NES_ASSIGN_OR_RETURN(const Options checked, Options::Make(declared, options));
  for (const Setting& setting : query.settings) {
    const auto option = std::ranges::find_if(declared, std::bind_front(Sets, std::cref(setting)));
    if (option != declared.end())
      NES_RETURN_IF_ERROR(CheckSetting(setting, option->name, checked, plan));
  }
  if (checked.Has(kPollInterval))
    plan = SetOnSources(kPollInterval, checked.GetText(kPollInterval), IsPolled, plan);
  if (checked.Has(kHistorySince))
    plan = SetOnSources(kHistorySince, checked.GetText(kHistorySince), IsStream, plan);
  NES_ASSIGN_OR_RETURN(Quality quality, BindQuality(query.settings, checked, plan));
  NES_ASSIGN_OR_RETURN(std::optional<Engine> engine, FindEngine(query, catalog));
  return BoundQuery{.plan = std::move(plan),
                    .name = options["name"],
                    .placement = options["placement"],
                    .parallelism = static_cast<size_t>(checked.GetInteger("parallelism")),
                    .replaces = checked.GetBoolean("replace"),
                    .outages = OutagePolicyOf(checked),
                    .quality = std::move(quality),
                    .engine = std::move(engine),
                    .location = query.block.location};
}

}  // namespace nes::sql
