#include "nebuli/shell/editing/vocabulary.h"

#include "nes-sql/definition_text.h"
#include "nes-sql/syntax/setting_parser.h"

namespace nes {
namespace {

constexpr absl::Duration kPatience = absl::Seconds(3);

Vocabulary::Words TextsOf(const proto::Listing& listing, const std::string& column) {
  Vocabulary::Words texts;
  for (const proto::Listing::Row& row : listing.rows()) {
    for (int index = 0; index < listing.columns_size() && index < row.cells_size(); ++index) {
      if (listing.columns(index) == column) texts.push_back(row.cells(index).text());
    }
  }
  return texts;
}

Vocabulary::Words ColumnsOf(const std::string& schema_text) {
  const std::string text = "(" + schema_text + ")";
  const absl::StatusOr<std::vector<sql::Token>> tokens = sql::Tokenize(text);
  if (!tokens.ok()) return {};
  sql::TokenCursor cursor(text, *tokens);
  Vocabulary::Words columns;
  for (const Column& column : sql::ParseSchema(cursor).value_or(Schema())) {
    columns.push_back(sql::ToSql(column.name));
  }
  return columns;
}

}  // namespace

Vocabulary FetchVocabulary(const Client& client) {
  proto::Script script;
  script.add_parts()->set_sql(
      "SHOW LOGICAL SOURCES; SHOW SINKS; SHOW QUERIES; SHOW WORKERS; SHOW FUNCTIONS; SHOW TABLES");
  const absl::StatusOr<proto::Submission> reply = client.Within(kPatience).Submit(script);
  if (!reply.ok() || reply->answers_size() != 6) return {};
  const auto names = [&](int answer) {
    return TextsOf(reply->answers(answer).listing(), "name");
  };
  Vocabulary vocabulary{.queries = names(2), .workers = names(3), .functions = names(4)};
  for (const std::string& sink : names(1)) vocabulary.sinks.push_back(sql::ToSql(Name{sink}));
  for (const std::string& table : names(5)) vocabulary.tables.push_back(sql::ToSql(Name{table}));
  for (const int answer : {0, 5}) {
    const Vocabulary::Words sources = names(answer);
    const Vocabulary::Words schemas = TextsOf(reply->answers(answer).listing(), "schema");
    for (size_t index = 0; index < sources.size() && index < schemas.size(); ++index)
      vocabulary.sources[sql::ToSql(Name{sources[index]})] = ColumnsOf(schemas[index]);
  }
  return vocabulary;
}

}  // namespace nes
