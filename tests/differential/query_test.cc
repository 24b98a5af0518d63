// Runs random window and join queries over disordered rows with NULLs, and compares them with
// SQLite. Set NES_SEED to try other queries than the usual ones.
#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "sqlite3.h"

#include "nes-common/status.h"
#include "tests/differential/query_samples.h"
#include "tests/support/process.h"

namespace nes::test {
namespace {

constexpr int kQueriesPerRun = 50;
constexpr int kRowsPerFile = 45;

class Database {
 public:
  Database() {
    NES_CHECK(sqlite3_open(":memory:", &handle_) == SQLITE_OK);
    sqlite3_create_function(handle_, "TWICE_MEDIAN", 1, SQLITE_UTF8, nullptr, nullptr, Collect,
                            TwiceMedian);
    Run(absl::Substitute(
        "CREATE TABLE a(ts, k, v, s, pos); CREATE TABLE b(ts, k, v, s, pos);"
        "CREATE TABLE numbers AS WITH counting(n) AS (SELECT 0 UNION ALL SELECT n + 1 "
        "FROM counting WHERE n < $0) SELECT n FROM counting",
        2 * kSampleTimes));
  }
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() { sqlite3_close(handle_); }

  // The rows as CSV.
  std::string Run(const std::string& sql) {
    std::string rows;
    const auto append = [](void* text, int count, char** fields, char** /*names*/) {
      for (int index = 0; index < count; ++index) {
        absl::StrAppend(static_cast<std::string*>(text),
                        fields[index] == nullptr ? "" : fields[index],
                        index + 1 < count ? "," : "\n");
      }
      return 0;
    };
    EXPECT_EQ(sqlite3_exec(handle_, sql.c_str(), append, &rows, nullptr), SQLITE_OK)
        << sqlite3_errmsg(handle_) << "\n"
        << sql;
    return rows;
  }

 private:
  using Values = std::vector<int64_t>;

  static Values*& ValuesOf(sqlite3_context* context) {
    return *static_cast<Values**>(sqlite3_aggregate_context(context, sizeof(void*)));
  }

  static void Collect(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) return;
    if (ValuesOf(context) == nullptr) ValuesOf(context) = new Values();
    ValuesOf(context)->push_back(sqlite3_value_int64(arguments[0]));
  }

  static void TwiceMedian(sqlite3_context* context) {
    const std::unique_ptr<Values> values(ValuesOf(context));
    if (values == nullptr) return;
    std::ranges::sort(*values);
    sqlite3_result_int64(context,
                         (*values)[values->size() / 2] + (*values)[(values->size() - 1) / 2]);
  }

  sqlite3* handle_ = nullptr;
};

struct Mode {
  std::string name;
  Arguments flags;
  bool is_distributed = false;
  // A live source has a watermark for each row, so windows close while the others fill.
  bool is_live = false;
};

void PrintTo(const Mode& mode, std::ostream* stream) { *stream << mode.name; }

class RandomQueries : public testing::TestWithParam<Mode> {
 protected:
  RandomQueries() {
    const char* chosen = std::getenv("NES_SEED");
    seed = absl::StrCat(GetParam().name, chosen == nullptr ? "" : chosen);
    std::seed_seq sequence(seed.begin(), seed.end());
    random.seed(sequence);
  }

  std::string OrNull(const std::string& field) { return random() % 12 == 0 ? "" : field; }

  // Times are at most 30 out of order.
  std::string AddFile(const std::string& source, int number) {
    std::string csv;
    for (int row = 0; row < kRowsPerFile; ++row) {
      const std::vector<std::string> fields = {
          OrNull(absl::StrCat((row * (kSampleTimes - 30) / kRowsPerFile) + (random() % 30))),
          OrNull(absl::StrCat(random() % 4)),
          OrNull(absl::StrCat(static_cast<int>(random() % 41) - 20)),
          OrNull(std::string(1 + (random() % 2 * 11), static_cast<char>('a' + (random() % 2))))};
      absl::StrAppend(&csv, absl::StrJoin(fields, ","), "\n");
      database.Run(absl::Substitute(
          "INSERT INTO $0 VALUES (NULLIF('$1', '') + 0, NULLIF('$2', '') + 0, "
          "NULLIF('$3', '') + 0, NULLIF('$4', ''), $5)",
          source, fields[0], fields[1], fields[2], fields[3], (number * kRowsPerFile) + row));
    }
    const std::string path = absl::StrCat(source, number, ".csv");
    folder.Write(path, csv);
    return absl::Substitute(
        "CREATE PHYSICAL SOURCE FOR $0 TYPE File SET(file_path = '$1', header = FALSE$2$3);\n",
        source, path, GetParam().is_distributed ? absl::StrCat(", host = 'edge", number, "'") : "",
        GetParam().is_live ? ", rows_per_second = 100, max_delay = '30 MS'" : "");
  }

  std::string DefineSources() {
    std::string script =
        "CREATE LOGICAL SOURCE a(ts INT64, k INT32, v INT64, s TEXT);\n"
        "CREATE LOGICAL SOURCE b(ts UINT64, k UINT64, v INT16, s TEXT);\n";
    for (const char* source : {"a", "b"}) {
      for (const int number : {0, 1}) script += AddFile(source, number);
    }
    if (!GetParam().is_distributed) return script;
    return script +
           "CREATE WORKER 'cloud'; CREATE WORKER 'edge1' SET(downstream = 'cloud');"
           "CREATE WORKER 'edge0' SET(downstream = 'edge1');\n";
  }

  QuerySample NextSample() {
    while (true) {
      QuerySample sample = SampleQuery(random);
      const bool needs_end =
          !absl::StrContains(sample.ours, "WINDOW") && !absl::StrContains(sample.ours, "OVER");
      // A run that the end of a live source cuts off may be too late for a window over the ends.
      const bool may_be_late =
          absl::StrContains(sample.ours, "THRESHOLD") && absl::StrContains(sample.ours, "(end,");
      if (!GetParam().is_live || (!needs_end && !may_be_late)) return sample;
    }
  }

  std::string seed;
  std::mt19937_64 random;
  Folder folder;
  Database database;
};

TEST_P(RandomQueries, AgreeWithSqlite) {
  std::string script = DefineSources();
  std::vector<QuerySample> samples;
  for (int number = 0; number < kQueriesPerRun; ++number) {
    samples.push_back(NextSample());
    absl::StrAppend(&script, samples.back().ours, " INTO File(file_path = '", number,
                    ".csv', header = FALSE);\n");
  }
  folder.Write("script.sql", script);
  Arguments command = {"nebuli", "run", "script.sql"};
  command.insert(command.end(), GetParam().flags.begin(), GetParam().flags.end());
  const Outcome outcome = RunToEnd(folder, command);
  ASSERT_EQ(outcome.status, 0) << outcome.errors;

  int with_rows = 0;
  for (int number = 0; number < kQueriesPerRun; ++number) {
    const std::string expected = database.Run(samples[number].theirs);
    with_rows += expected.empty() ? 0 : 1;
    EXPECT_EQ(SortedLines(folder.Read(absl::StrCat(number, ".csv"))), SortedLines(expected))
        << "seed " << seed << "\nours:   " << samples[number].ours
        << "\ntheirs: " << samples[number].theirs;
  }
  EXPECT_GT(with_rows, kQueriesPerRun * 3 / 4);
}

INSTANTIATE_TEST_SUITE_P(
    Modes, RandomQueries,
    testing::Values(Mode{"one_thread", {"--threads", "1"}},
                    Mode{"tiny_blocks", {"--threads", "3", "--block-size", "32"}},
                    Mode{"nes", {"--placement", "nes", "--block-size", "128"}, true},
                    Mode{"cloud", {"--placement", "cloud"}, true},
                    Mode{"live", {"--threads", "3", "--block-size", "32"}, false, true},
                    Mode{"live_nes", {"--placement", "nes"}, true, true},
                    Mode{"live_fog", {"--placement", "fog", "--block-size", "64"}, true, true}),
    [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace nes::test
