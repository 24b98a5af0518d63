#include "nes-sql/definition_text.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

#include "nes-sql/syntax/token_cursor.h"

namespace nes::sql {
namespace {

bool IsPlainWord(const std::string& text) {
  const absl::StatusOr<std::vector<Token>> tokens = Tokenize(text);
  return tokens.ok() && tokens->front().text == text && TokenCursor(text, *tokens).SeesName();
}

std::vector<std::string> GivenOptions(Direction direction, const Connector& connector) {
  Options::Values values = connector.options.values();
  values.erase("host");
  const auto type = GetConnector(direction, connector.type);
  const auto format = ChooseFormat(direction, connector.format(), "");
  NES_CHECK(type.ok() && format.ok());
  for (const OptionDeclaration& option : AllOptions(direction, **type, **format)) {
    const auto found = values.find(option.name);
    if (found != values.end() && found->second == option.default_value) values.erase(found);
  }
  std::vector<std::string> settings;
  for (const auto& [name, value] : values) {
    settings.push_back(absl::StrCat(name, " = ", Constant::OfText(value).ToString()));
  }
  return settings;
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

std::string OptionsToSql(const NamedSink& sink) {
  return absl::StrJoin(GivenOptions(Direction::kSink, sink.connector), ", ");
}

}  // namespace nes::sql
