#include "nes-sql/yaml/script.h"

#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/suggestion.h"
#include "nes-sql/syntax/parser.h"
#include "nes-sql/yaml/fields.h"
#include "nes-sql/yaml/workers.h"

namespace nes::sql::yaml {
namespace {

constexpr size_t kMostColumns = 2000;

absl::StatusOr<Column> ReadColumn(const TreeNode& node) {
  NES_ASSIGN_OR_RETURN(const Fields fields,
                       Fields::Read(node, "a column", {"name", "type", "nullable"}));
  NES_ASSIGN_OR_RETURN(const Identifier name, fields.GetName("name"));
  NES_ASSIGN_OR_RETURN(const Identifier type_name, fields.GetName("type"));
  const std::string& spelling = type_name.name.spelling;
  const std::optional<Type> type = FindType(spelling);
  if (absl::EndsWith(spelling, "[][]")) {
    return ErrorAt(type_name.location, "There are no arrays of arrays. Use JSON[] instead.");
  }
  if (!type || *type == Type::kNull || *type == ArrayOf(Type::kNull)) {
    return ErrorAt(type_name.location, "Unknown type `%s`.%s", spelling,
                   Suggest(spelling, TypeNames()));
  }
  NES_ASSIGN_OR_RETURN(const bool nullable, fields.GetFlag("nullable"));
  return Column{.name = name.name, .type = *type, .nullable = nullable};
}

// Empty if there is none.
absl::StatusOr<Schema> ReadSchema(const Fields& owner, const std::string& key = "schema") {
  NES_ASSIGN_OR_RETURN(const absl::Span<const TreeNode> entries, owner.GetList(key));
  Schema schema;
  std::set<std::string> seen;
  for (const TreeNode& entry : entries) {
    if (schema.size() == kMostColumns) {
      return ErrorAt(entry.location, "Declare at most %d columns.", kMostColumns);
    }
    NES_ASSIGN_OR_RETURN(schema.emplace_back(), ReadColumn(entry));
    if (!seen.insert(schema.back().name.Folded()).second) {
      return ErrorAt(entry.location, "There is already a column `%s`. Rename one of them.",
                     schema.back().name.spelling);
    }
  }
  return schema;
}

// Older files write a sink's columns as `pump$id`. Only the last part counts, and namesakes are
// numbered as `SELECT *` numbers those of a join.
void RemoveQualifiers(Schema& schema) {
  std::set<std::string> taken;
  std::map<std::string, size_t> namesakes;
  for (Column& column : schema) {
    std::string& spelling = column.name.spelling;
    const size_t last_part = spelling.find_last_of(column.name.quoted ? "$" : "$.") + 1;
    if (last_part < spelling.size()) spelling.erase(0, last_part);
    const Name plain = column.name;
    while (!taken.insert(column.name.Folded()).second) {
      spelling = absl::StrCat(plain.spelling, "_", ++namesakes[plain.Folded()]);
    }
  }
}

absl::StatusOr<Statement> ReadLogicalSource(const TreeNode& node) {
  NES_ASSIGN_OR_RETURN(const Fields fields,
                       Fields::Read(node, "a logical source", {"name", "schema"}));
  CreateLogicalSource create{.if_exists = IfExists::kFailIfDifferent};
  NES_ASSIGN_OR_RETURN(create.name, fields.GetName("name"));
  NES_ASSIGN_OR_RETURN(create.schema, ReadSchema(fields));
  if (create.schema.empty()) return fields.Missing("schema");
  return create;
}

absl::StatusOr<Statement> ReadPhysicalSource(const TreeNode& node) {
  NES_ASSIGN_OR_RETURN(
      const Fields fields,
      Fields::Read(node, "a physical source",
                   {"logical", "type", "host", "source_config", "parser_config", "tags"}));
  CreatePhysicalSource create;
  NES_ASSIGN_OR_RETURN(create.logical_source, fields.GetName("logical"));
  NES_ASSIGN_OR_RETURN(create.connector.type, fields.GetName("type"));
  std::vector<Setting>& settings = create.connector.settings;
  NES_RETURN_IF_ERROR(fields.AddSetting("host", settings));
  NES_RETURN_IF_ERROR(fields.AddGroup("source_config", "SOURCE", settings));
  NES_RETURN_IF_ERROR(fields.AddGroup("parser_config", "INPUT_FORMATTER", settings));
  NES_RETURN_IF_ERROR(fields.AddGroup("tags", "TAGS", settings));
  return create;
}

absl::StatusOr<Statement> ReadSink(const TreeNode& node) {
  NES_ASSIGN_OR_RETURN(
      const Fields fields,
      Fields::Read(node, "a sink", {"name", "type", "host", "schema", "config", "parser_config"}));
  CreateSink create{.if_exists = IfExists::kFailIfDifferent};
  NES_ASSIGN_OR_RETURN(create.name, fields.GetName("name"));
  NES_ASSIGN_OR_RETURN(create.connector.type, fields.GetName("type"));
  NES_ASSIGN_OR_RETURN(Schema schema, ReadSchema(fields));
  RemoveQualifiers(schema);
  if (!schema.empty()) create.schema = std::move(schema);
  std::vector<Setting>& settings = create.connector.settings;
  NES_RETURN_IF_ERROR(fields.AddSetting("host", settings));
  NES_RETURN_IF_ERROR(fields.AddGroup("config", "SINK", settings));
  NES_RETURN_IF_ERROR(fields.AddGroup("parser_config", "OUTPUT_FORMATTER", settings));
  return create;
}

absl::StatusOr<Statement> ReadModel(const TreeNode& node) {
  NES_ASSIGN_OR_RETURN(const Fields fields,
                       Fields::Read(node, "a model", {"name", "path", "input", "output", "host"}));
  CreateModel create{.if_exists = IfExists::kFailIfDifferent};
  NES_ASSIGN_OR_RETURN(create.name, fields.GetName("name"));
  NES_ASSIGN_OR_RETURN(const absl::Span<const TreeNode> paths, fields.GetScalars("path"));
  if (paths.size() != 1) return fields.Missing("path");
  create.path = {.name = {paths[0].text}, .location = paths[0].location};
  NES_ASSIGN_OR_RETURN(create.input, ReadSchema(fields, "input"));
  NES_ASSIGN_OR_RETURN(create.output, ReadSchema(fields, "output"));
  NES_RETURN_IF_ERROR(fields.AddSetting("host", create.settings));
  return create;
}

absl::Status AddDefinitions(const Fields& root, const std::string& key,
                            absl::StatusOr<Statement> (*read)(const TreeNode&), Script& script) {
  NES_ASSIGN_OR_RETURN(const absl::Span<const TreeNode> entries, root.GetList(key));
  for (const TreeNode& entry : entries) {
    NES_ASSIGN_OR_RETURN(Statement statement, read(entry));
    script.statements.push_back(std::move(statement));
  }
  return absl::OkStatus();
}

absl::Status AddQueries(const Fields& root, EmbeddedSql& embedded, Script& script) {
  NES_ASSIGN_OR_RETURN(const absl::Span<const TreeNode> queries, root.GetScalars("query"));
  for (const TreeNode& query : queries) {
    NES_ASSIGN_OR_RETURN(std::vector<Statement> statements,
                         At(query.location, embedded.Parse(query.text, query.location.begin)));
    std::ranges::move(statements, std::back_inserter(script.statements));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Script> ReadScript(absl::string_view file, EmbeddedSql& embedded) {
  NES_ASSIGN_OR_RETURN(const TreeNode document, ReadDocument(file));
  Script script;
  if (document.kind == TreeNode::Kind::kNull) return script;
  NES_ASSIGN_OR_RETURN(const Fields root, Fields::Read(document, "a YAML script",
                                                       {"query", "logical", "physical", "sinks",
                                                        "workers", "models", "optimizer"}));
  NES_ASSIGN_OR_RETURN(const bool is_tuned, root.HasMap("optimizer"));
  if (is_tuned) script.notes.emplace_back("`optimizer` is accepted, but changes nothing.");

  NES_ASSIGN_OR_RETURN(const absl::Span<const TreeNode> workers, root.GetList("workers"));
  NES_RETURN_IF_ERROR(AddWorkers(workers, script));
  NES_RETURN_IF_ERROR(AddDefinitions(root, "logical", ReadLogicalSource, script));
  NES_RETURN_IF_ERROR(AddDefinitions(root, "physical", ReadPhysicalSource, script));
  NES_RETURN_IF_ERROR(AddDefinitions(root, "sinks", ReadSink, script));
  NES_RETURN_IF_ERROR(AddDefinitions(root, "models", ReadModel, script));
  NES_RETURN_IF_ERROR(AddQueries(root, embedded, script));
  return script;
}

}  // namespace nes::sql::yaml
