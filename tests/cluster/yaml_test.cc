// Scripts in YAML.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

constexpr const char* kCurrent = R"(query:
  - SELECT id, bar FROM pump WHERE id > 1 INTO out
logical:
  - name: pump
    schema:
      - {name: id, type: UINT32}
      - {name: bar, type: VARSIZED, nullable: true}
physical:
  - logical: pump
    type: File
    host: "edge:8080"
    parser_config: {type: CSV}
    source_config: {FILE_PATH: p.csv}
sinks:
  - name: out
    type: File
    host: "hub:8080"
    config: {file_path: out.txt, output_format: JSON}
    parser_config: {}
    schema: [{name: bar, type: VARSIZED, nullable: true}, {name: id, type: UINT32}]
workers:
  - {host: "edge:8080", data_address: "edge:9090", max_operators: 40, downstream: ["hub:8080"]}
  - {host: "hub:8080", data_address: "hub:9090"}
)";
constexpr const char* kData = "1,a\n2,b\n3,\n";
constexpr const char* kRows = "{\"bar\":\"b\",\"id\":2}\n{\"bar\":null,\"id\":3}\n";

Outcome RunYaml(const std::string& yaml, const Folder& folder = Folder()) {
  folder.Write("p.csv", kData);
  folder.Write("q.yaml", yaml);
  return RunToEnd(folder, {"nebuli", "run", "q.yaml"});
}

std::string With(absl::string_view old_text, absl::string_view new_text) {
  return absl::StrReplaceAll(kCurrent, {{old_text, new_text}});
}

void ExpectErrors(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [yaml, message] : cases) {
    const Outcome outcome = RunYaml(yaml);
    EXPECT_EQ(outcome.status, 1) << message;
    EXPECT_THAT(outcome.errors, HasSubstr(message));
  }
}

TEST(Yaml, RunsAFileWithWorkersHoweverItWasSaved) {
  for (const std::string& yaml : {std::string(kCurrent), "\xEF\xBB\xBF" + With("\n", "\r\n"),
                                  absl::StrCat("---\n", kCurrent, "models: []\n---\n")}) {
    const Folder folder;
    EXPECT_EQ(RunYaml(yaml, folder).errors, "");
    EXPECT_EQ(folder.Read("out.txt"), kRows);
  }
}

TEST(Yaml, IsSubmittedAndExplained) {
  Cluster cluster;
  cluster.StartWorker("edge:8080");
  cluster.StartWorker("hub:8080");
  cluster.folder().Write("p.csv", kData);
  cluster.folder().Write("q.yml", kCurrent);
  EXPECT_THAT(cluster.Nebuli({"explain", "q.yml"}).output, HasSubstr("On edge:8080:"));
  EXPECT_EQ(cluster.Nebuli({"submit", "q.yml", "--wait"}).errors, "");
  EXPECT_EQ(cluster.folder().Read("out.txt"), kRows);
}

TEST(Yaml, ReadsAnOlderFileFromStandardInput) {
  const Folder folder;
  folder.Write("p.csv", "1;a\n2;b\n");
  folder.Write("older", R"(# No ending tells what this is.
query: |
  SELECT id, id + UINT32(5) AS id_1 FROM pump
  WHERE bar = VARSIZED("b") INTO out
sinks:
  - name: out
    type: Print
    config: {input_format: CSV, header: true}
    schema: [{name: pump$id, type: UINT32}, {name: valve$id, type: UINT32}]
logical: [{name: pump, schema: [{name: id, type: UINT32}, {name: bar, type: VARSIZED}]}]
physical:
  - {logical: pump, type: File, parser_config: {type: CSV, field_delimiter: ";"},
     source_config: {file_path: p.csv}}
)");
  const Outcome outcome = RunToEnd(folder, {"sh", "-c", "nebuli run - <older"});
  EXPECT_EQ(outcome.output, "id,id_1\n2,7\n") << outcome.errors;
}

TEST(Yaml, FollowsAliasesAndNotesWhatChangesNothing) {
  const Outcome outcome = RunYaml(R"(
optimizer: {join_strategy: HASH_JOIN, nested: {deeper: [1]}}
workers: [{host: one, config: {worker: {threads: 4}}}]
logical: [{name: a, schema: &columns [{name: id, type: INT8}]}, {name: b, schema: *columns}]
query: SHOW LOGICAL SOURCES WHERE name = 'b')");
  EXPECT_EQ(outcome.output, "name,physical_sources,schema\nb,0,id INT8 NOT NULL\n");
  EXPECT_EQ(outcome.errors,
            "note: q.yaml: `optimizer` is accepted, but changes nothing.\n"
            "note: q.yaml: A worker's `config` is accepted, but changes nothing.\n");
}

TEST(Yaml, ShowsWhereEachMistakeIs) {
  ExpectErrors({
      {With("sinks:", "sink:"), "q.yaml:14:1: Unknown key 'sink' in a YAML script. Did you mean"},
      {With("nullable: true}\n", "nulable: true}\n"), "q.yaml:7:37: Unknown key 'nulable'"},
      {With("nullable: true}\n", "nullable: ja}\n"), "q.yaml:7:47: `nullable` takes true or false"},
      {With("UINT32}\n", "UNIT32}\n"), "q.yaml:6:26: Unknown type `UNIT32`. Did you mean `UINT32`"},
      {With("name: bar, type: VARSIZED, nullable: true}\n", "name: ID, type: INT8}\n"),
       "q.yaml:7:9: There is already a column `ID`"},
      {With("FILE_PATH", "filePath"), "q.yaml:13:21: Unknown option `filePath`. Did you mean"},
      {With("logical: pump", "logical: pmup"), "q.yaml:9:14: Unknown source `pmup`"},
      {With("  - name: out\n    type", "  - type"), "q.yaml:15:5: `name` is missing"},
      {With("    host: \"edge", "    type: File\n    host: \"edge"),
       "q.yaml:11:5: `type` is set twice"},
      {With("    host: \"edge:8080", "    host: \"edge"), "q.yaml:11:11: Unknown worker `edge`"},
      {With("{host: \"hub", "{host: \"edge"), "q.yaml:23:12: There is already a worker"},
      {With("\"hub:9090\"", "\"hub:9090\", downstream: edge:8080"), "closes a cycle"},
      {With(", downstream: [\"hub:8080\"]", ""), "q.yaml:2:5: Rows cannot get from the source"},
      {With("max_operators: 40", "max_operators: many"), "q.yaml:22:67: `capacity` takes a whole"},
      {With("    schema:\n", "\tschema:\n"), "Indent with blanks, not tabs"},
      {absl::StrCat(kCurrent, "models: [{name: wear}]"), "`path`"},
      {absl::StrCat(kCurrent, "---\nquery: x"), "q.yaml:25:1: A second document"},
      {"\xEF\xBB\xBF# é\nlogical: {name: a}", "q.yaml:2:10: `logical` takes a list"},
      {"query: 'SHOW SINKS\n", "The file ends inside quotes"},
      {With("- name: pump", "- name:\u00A0pump"),
       "q.yaml:4:10: The file is not valid YAML. This no"},
      {"SELECT 1", "q.yaml:1:1: Expected a YAML script"},
  });
}

TEST(Yaml, FindsAMistakeInSqlUnderEveryStyleOfQuoting) {
  const auto with_query = [](absl::string_view query) {
    return With("SELECT id, bar FROM pump WHERE id > 1 INTO out", query);
  };
  ExpectErrors({
      {with_query("SELECT id,\n     baz FROM pump"), "q.yaml:3:6: Unknown column `baz`"},
      {with_query("| # baz\n    SELECT id,\n      baz FROM pump"), "q.yaml:4:7: Unknown column"},
      {with_query(">-\n    SELECT id,\n\n    baz FROM pump"), "q.yaml:5:5: Unknown column"},
      {with_query("&q 'SELECT ''a'' AS a, baz FROM pump'"), "q.yaml:2:28: Unknown column `baz`"},
      {with_query(R"("SELECT \"id\",\n'\u00e9' AS e,\tbaz FROM pump")"),
       "q.yaml:2:38: Unknown col"},
      {with_query("SHOW SINKS\n  - SELECT id FROM"), "q.yaml:3:19: Expected"},
      {with_query(">\n    SELECT id FROM pump -- all\n    WHERE id > 1"),
       "q.yaml:3:25: YAML joins"},
      {with_query("|\n    SELECT id, -- all\n    /* -- \n    */ baz FROM pump"),
       "q.yaml:5:8: Unknown"},
      {with_query("SELECT 'open FROM pump"), "q.yaml:2:12: This quote is never closed"},
  });
}

TEST(Yaml, RefusesWhatIsPastItsLimits) {
  std::string bomb = "optimizer:\n  a0: &a0 [x, x]\n";
  for (int level = 1; level < 20; ++level) {
    absl::StrAppend(&bomb, "  a", level, ": &a", level, " [");
    for (int copy = 0; copy < 9; ++copy) absl::StrAppend(&bomb, "*a", level - 1, ", ");
    bomb += "]\n";
  }
  ExpectErrors({
      {bomb, "aliases stand for more than 32 MiB"},
      {"optimizer: &a {again: *a}", "q.yaml:1:23: This alias is inside what it names"},
      {"query: " + std::string(100'000, '['), "may be nested 32 deep"},
      {",", "This is not valid YAML"},
      {std::string(size_t{2} << 20, ' '), "A YAML file may have 1 MiB"},
      {std::string("\xFF\xFEq\0", 4), "Save it as UTF-8"},
  });
}

}  // namespace
}  // namespace nes::test
