#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "nes-common/program/onnx_runtime.h"
#include "tests/support/cluster.h"
#include "tests/support/status_assertions.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

constexpr const char* kSums =
    "CREATE MODEL sums('sums.onnx') INPUT(a FLOAT32, b FLOAT32) OUTPUT(plus FLOAT32, minus "
    "FLOAT32);";

// Both give the sum and the difference of two values: sums.onnx for any number of rows at a time,
// and single.onnx for one.
constexpr const char* kModelWriter = R"(
import sys
sys.path.append(sys.argv[1])
from onnx_writer import *
for name, rows in ('sums.onnx', None), ('single.onnx', 1):
    open(name, 'wb').write(network([Layer([[1, 1], [1, -1]], [0, 0])], rows))
open('odd.onnx', 'wb').write(network([Layer([[1, 1]], [0], 'Unheard')]))
)";

void WriteModels(const Folder& folder) {
  const Outcome outcome = RunToEnd(
      folder, {"python3", "-B", "-c", kModelWriter, std::filesystem::absolute("examples/icu")});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
}

class ModelTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!FindOnnxRuntime()) GTEST_SKIP() << "This build has no ONNX Runtime.";
    WriteModels(folder);
    folder.Write("rows.csv", "a,b\n3,1\n0.5,2\n");
  }

  Outcome Run(const std::string& sql) const {
    return RunToEnd(folder, {"nebuli", "run", "-e", sql});
  }

  static void StartWorkerWithoutRuntime(Cluster& cluster, const std::string& name,
                                        const Arguments& flags) {
    setenv("NES_ONNX_RUNTIME", "", /*overwrite=*/1);
    cluster.StartWorker(name, flags);
    unsetenv("NES_ONNX_RUNTIME");
    cluster.AwaitWorker(name);
  }

  Folder folder;
};

TEST_F(ModelTest, TakesColumnsArraysAndRawTensors) {
  EXPECT_EQ(Run(absl::StrCat(kSums, "SELECT * FROM MODEL_INFERENCE(sums, 'rows.csv')")).output,
            "a,b,plus,minus\n3.0,1,4.0,2.0\n0.5,2,2.5,-1.5\n");
  EXPECT_EQ(Run("CREATE MODEL m('single.onnx') INPUT(pair FLOAT32[]) OUTPUT(raw VARSIZED);"
                "CREATE MODEL n('sums.onnx') INPUT(raw VARSIZED) OUTPUT(twice FLOAT32[]);"
                "SELECT twice[1] AS a, twice[2] AS b FROM MODEL_INFERENCE(n, "
                "MODEL_INFERENCE(m, (SELECT [a, b] AS pair FROM 'rows.csv')))")
                .output,
            "a,b\n6.0,2.0\n1.0,4.0\n");
}

TEST_F(ModelTest, EachRowOfALargeInputGetsItsOwnResult) {
  std::string rows = "a,b\n";
  for (int row = 0; row < 50'000; ++row) absl::StrAppend(&rows, row, ",", row % 7, "\n");
  folder.Write("many.csv", rows);
  EXPECT_EQ(Run(absl::StrCat(kSums,
                             "SELECT COUNT(*) AS n FROM MODEL_INFERENCE(sums, 'many.csv') "
                             "WHERE plus = a + b AND minus = a - b"))
                .output,
            "n\n50000\n");
}

TEST_F(ModelTest, IsDefinedInYamlToo) {
  folder.Write("q.yaml", R"(query: SELECT both FROM MODEL_INFERENCE(m, 'rows.csv') LIMIT 1
models:
  - {name: m, path: sums.onnx, input: [{name: a, type: FLOAT32}, {name: b, type: FLOAT32}],
     output: [{name: both, type: "FLOAT32[]"}]})");
  const Outcome outcome = RunToEnd(folder, {"nebuli", "run", "q.yaml"});
  EXPECT_EQ(outcome.output, "both\n\"[4.0,2.0]\"\n") << outcome.errors;
}

TEST_F(ModelTest, MistakesAreExplained) {
  const std::string from = absl::StrCat(kSums, "SELECT * FROM MODEL_INFERENCE(sums, (SELECT ");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"CREATE MODEL m('sums.onnx') INPUT(a FLOAT32) OUTPUT(c FLOAT32[])",
       "INPUT has 1 column, but the model's has the shape [1, 2]"},
      {"CREATE MODEL m('sums.onnx') INPUT(a FLOAT32[]) OUTPUT(c FLOAT32)", "OUTPUT has 1 column"},
      {"CREATE MODEL m('sums.onnx') INPUT(a INT32[]) OUTPUT(c FLOAT32[])", "Declare it as FLOAT32"},
      {"CREATE MODEL m('rows.csv') INPUT(a FLOAT32) OUTPUT(c FLOAT32)", "It is no ONNX model"},
      {"CREATE MODEL m('.') INPUT(a FLOAT32) OUTPUT(c FLOAT32)", "'.'"},
      {from + "a FROM 'rows.csv'))", "For the model's input `b`"},
      {from + "a, b, 1 AS plus FROM 'rows.csv'))", "adds the column `plus`"},
      {from + "a, NULLIF(b, 2) AS b FROM 'rows.csv'))", "NULL reached the column 'b'"},
      {"CREATE MODEL m('sums.onnx') INPUT(a FLOAT32[]) OUTPUT(c FLOAT32[]);"
       "SELECT * FROM MODEL_INFERENCE(m, (SELECT [a, a, b] AS a FROM 'rows.csv'))",
       "It takes 2 values (8 bytes) for each row, but one has 3"},
      {"CREATE MODEL m('odd.onnx') INPUT(a FLOAT32, b FLOAT32) OUTPUT(c FLOAT32);"
       "SELECT * FROM MODEL_INFERENCE(m, 'rows.csv')",
       "Unheard"},
  };
  for (const auto& [sql, message] : cases) {
    const Outcome outcome = Run(sql);
    EXPECT_EQ(outcome.status, 1) << sql;
    EXPECT_THAT(outcome.errors, HasSubstr(message)) << sql;
  }
}

TEST_F(ModelTest, PlacementAvoidsWorkersWithoutTheRuntime) {
  Cluster cluster;
  WriteModels(cluster.folder());
  const FileDescriptor pipe = cluster.folder().MakePipe("pipe");
  StartWorkerWithoutRuntime(cluster, "cloud", {});
  const std::string query =
      "SELECT plus FROM MODEL_INFERENCE(sums, File(file_path = 'pipe', SCHEMA(a FLOAT32, b "
      "FLOAT32), host = ";
  EXPECT_THAT(cluster.Nebuli({"submit", "-e", absl::StrCat(kSums, query, "'cloud'))")}).errors,
              HasSubstr("needs ONNX Runtime"));

  cluster.StartWorker("gateway", {"--downstream", "cloud"});
  StartWorkerWithoutRuntime(cluster, "sensor", {"--downstream", "gateway"});
  cluster.Submit(
      absl::StrCat(kSums, query, "'sensor')) INTO File(file_path = 'out') SET(name = 'q')"));
  ASSERT_OK(WriteAll(pipe.number(), "1,2\n", "the pipe"));
  EXPECT_TRUE(Eventually([&] { return cluster.folder().Read("out") == "plus\n3.0\n"; }));
  EXPECT_THAT(cluster.WorkersOf("q", "Infer"), testing::ElementsAre("gateway"));
}

TEST_F(ModelTest, OutlivesItsFileAndCrashes) {
  const Arguments durable = {"--data-dir", "coordinator.d"};
  Cluster cluster(durable);
  WriteModels(cluster.folder());
  cluster.StartWorker("pi", {"--data-dir", "pi.d"});
  cluster.Submit(kSums);
  std::filesystem::remove(cluster.folder().path() / "sums.onnx");
  cluster.KillCoordinator();
  cluster.StartCoordinator(durable);
  EXPECT_THAT(cluster.Nebuli({"submit", "-e", "SHOW MODELS"}).output, HasSubstr("sums.onnx"));

  const FileDescriptor pipe = cluster.folder().MakePipe("pipe");
  cluster.Submit(
      "SELECT plus FROM MODEL_INFERENCE(sums, File(file_path = 'pipe', SCHEMA(a FLOAT32, b "
      "FLOAT32))) "
      "INTO File(file_path = 'out') SET(name = 'q'); DROP MODEL sums");
  ASSERT_OK(WriteAll(pipe.number(), "1,2\n", "the pipe"));
  EXPECT_TRUE(Eventually([&] { return cluster.folder().Read("out") == "plus\n3.0\n"; }));
  cluster.KillWorker("pi");
  cluster.StartWorker("pi", {"--data-dir", "pi.d"});
  ASSERT_OK(WriteAll(pipe.number(), "3,4\n", "the pipe"));
  EXPECT_TRUE(Eventually([&] { return cluster.folder().Read("out") == "plus\n3.0\n7.0\n"; }));
}

}  // namespace
}  // namespace nes::test
