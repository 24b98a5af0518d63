#include "nes-sql/definition_text.h"

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

#include "nes-common/registry.h"
#include "nes-common/time/duration.h"
#include "nes-sql/syntax/token_cursor.h"

namespace nes::sql {
namespace {

bool IsPlainWord(const std::string& text) {
  const absl::StatusOr<std::vector<Token>> tokens = Tokenize(text);
  return tokens.ok() && tokens->front().text == text && TokenCursor(text, *tokens).SeesName();
}

std::vector<std::string> GivenOptions(const std::vector<OptionDeclaration>& offered,
                                      Options::Values values) {
  values.erase("host");
  std::erase_if(values, [&](const auto& value) {
    const auto option = std::ranges::find(offered, value.first, &OptionDeclaration::name);
    return option == offered.end() || value.second == option->default_value;
  });
  std::vector<std::string> settings;
  for (const auto& [name, value] : values) {
    settings.push_back(absl::StrCat(name, " = ", Constant::OfText(value).ToString()));
  }
  return settings;
}

std::vector<std::string> GivenOptions(Direction direction, const Connector& connector) {
  const auto type = GetConnector(direction, connector.type);
  const auto format = ChooseFormat(direction, connector.format(), "");
  NES_CHECK(type.ok() && format.ok());
  return GivenOptions(AllOptions(direction, **type, **format), connector.options.values());
}

}  // namespace

std::string ToSql(const Name& name) {
  if (!name.quoted && IsPlainWord(name.spelling)) return name.spelling;
  return absl::StrCat("\"", absl::StrReplaceAll(name.spelling, {{"\"", "\"\""}}), "\"");
}

std::string ToSql(const Schema& schema) {
  return absl::StrJoin(schema, ", ", [](std::string* text, const Column& column) {
    absl::StrAppend(text, ToSql(column.name), " ", NameOf(column.type),
                    column.nullable ? "" : " NOT NULL");
  });
}

std::string OptionsToSql(const PhysicalSource& source, const Schema& schema) {
  std::vector<std::string> settings = GivenOptions(Direction::kSource, source.connector);
  for (const auto& [column, value] : source.tags) {
    settings.push_back(absl::StrCat("tags.", ToSql(schema[column].name), " = ", value.ToString()));
  }
  return absl::StrJoin(settings, ", ");
}

std::string OptionsToSql(const Table& table) {
  std::set<std::string> settings;
  std::ranges::move(GivenOptions(Direction::kSource, table.source),
                    std::inserter(settings, settings.end()));
  if (table.sink)
    std::ranges::move(GivenOptions(Direction::kSink, *table.sink),
                      std::inserter(settings, settings.end()));
  if (const std::string refresh = DescribeDuration(table.refresh);
      refresh != TableRefreshOption().default_value)
    settings.insert(absl::StrCat("refresh = '", refresh, "'"));
  return absl::StrJoin(settings, ", ");
}

std::string OptionsToSql(const NamedSink& sink) {
  return absl::StrJoin(GivenOptions(Direction::kSink, sink.connector), ", ");
}

std::string OptionsToSql(const Engine& engine) {
  const EngineType& type = *Registry<EngineType>::Find(engine.type);
  return absl::StrJoin(GivenOptions(type.options, engine.options.values()), ", ");
}

}  // namespace nes::sql
