#include "nes-sql/streams/stream_binder.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "nes-common/ids.h"
#include "nes-plan/history.h"
#include "nes-sql/binder/setting_binder.h"
#include "nes-sql/query/query_binder.h"

namespace nes::sql {
namespace {

Connector SinkFor(const Connector& source) {
  Options::Values values;
  for (const char* option : {kHistoryName, kHistoryId, kHistoryAge, kHistorySize, "host"}) {
    if (source.options.Has(option)) values[option] = source.options.GetText(option);
  }
  return Connector::Make(Direction::kSink, kHistoryConnector, std::move(values)).value();
}

// Moves the stream's own settings out of its query's.
absl::StatusOr<Options::Values> TakeOwnSettings(Query& query, const Environment& environment) {
  const std::vector<OptionDeclaration> own = StreamOptions();
  const std::vector<OptionDeclaration> all =
      JoinOptions({own, QueryOptions(environment.placements)});
  NES_ASSIGN_OR_RETURN(Options::Values values, BindSettings(query.settings, all, {"QUERY"}));
  for (const Setting& setting : query.settings) {
    if (Sets(setting, {.name = "name", .aliases = {"id"}}))
      return ErrorAt(setting.key.location, "A stream's query has its name. Leave this out.");
    if (!Sets(setting, {.name = "host"})) continue;
    NES_RETURN_IF_ERROR(
        CheckWorkerIsKnown(values["host"], setting.value_location, environment.workers));
  }
  std::erase_if(query.settings, [&](const Setting& setting) {
    return std::ranges::any_of(own, std::bind_front(Sets, std::cref(setting)));
  });
  std::erase_if(values, [&](const auto& value) {
    return std::ranges::count(own, value.first, &OptionDeclaration::name) == 0;
  });
  return values;
}

void Provide(const std::string& option, const std::string& value, Location location, Query& query) {
  const auto sets = [&](const Setting& setting) {
    return Sets(setting, {.name = option});
  };
  if (std::ranges::any_of(query.settings, sets)) return;
  query.settings.push_back(
      {.key = {{option}, location}, .value = value, .value_location = location});
}

absl::Status CheckSparesItself(const Plan& plan, const LogicalSource* existing,
                               const Identifier& name) {
  bool reads_itself = false;
  plan.ForEach([&](const Plan& step) {
    const auto* source = step.As<plan::Source>();
    reads_itself |= source != nullptr && existing != nullptr &&
                    source->physical_id == existing->physical_sources[0].id;
  });
  if (!reads_itself) return absl::OkStatus();
  return ErrorAt(name.location, "A stream cannot read itself. Choose another name.");
}

}  // namespace

absl::StatusOr<BoundStream> BindStream(const CreateStream& create, const LogicalSource* existing,
                                       const std::string& default_host, const Catalog& catalog,
                                       const Environment& environment) {
  const auto& [name, location] = create.name;
  NES_RETURN_IF_ERROR(At(location, CheckPlainName(name.spelling, "stream")));
  BoundStream stream{.query = create.query};
  NES_ASSIGN_OR_RETURN(Options::Values values, TakeOwnSettings(stream.query, environment));
  const Connector* const before = existing == nullptr ? nullptr : existing->FindHistory();
  values[kHistoryName] = before == nullptr ? name.spelling : existing->name.spelling;
  values.emplace("host", before == nullptr ? default_host : before->host());
  Provide("name", values[kHistoryName], location, stream.query);
  if (create.if_exists == IfExists::kReplace) Provide("replace", "true", location, stream.query);

  NES_ASSIGN_OR_RETURN(const BoundQuery bound, BindQuery(stream.query, catalog, environment));
  NES_RETURN_IF_ERROR(CheckSparesItself(bound.plan, existing, create.name));
  stream.schema = bound.plan.schema();
  const bool keeps_history =
      before != nullptr && existing->schema == stream.schema && before->host() == values["host"];
  values[kHistoryId] = keeps_history
                           ? before->options.GetText(kHistoryId)
                           : absl::StrCat(absl::Hex(MakeUniqueNumber(), absl::kZeroPad16));
  values["on_error"] = "fail";
  NES_ASSIGN_OR_RETURN(stream.source,
                       Connector::Make(Direction::kSource, kHistoryConnector, std::move(values)));
  stream.query.into = SinkFor(stream.source);
  return stream;
}

TableChange ErasureOf(const LogicalSource& stream) {
  return {.table = stream.name.spelling, .sink = SinkFor(*stream.FindHistory())};
}

absl::Status RefuseStream(const LogicalSource& source, Location location) {
  if (source.FindHistory() == nullptr) return absl::OkStatus();
  return ErrorAt(location,
                 "`%s` is a stream, which only its query feeds. Use CREATE OR REPLACE STREAM or "
                 "DROP STREAM, or choose another name.",
                 source.name.spelling);
}

}  // namespace nes::sql
