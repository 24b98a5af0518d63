#include "tests/connectors/one_worker.h"

#include "absl/strings/str_cat.h"

#include "tests/support/named_query.h"

namespace nes::test {

void OneWorker::RestartWorker() {
  cluster.KillWorker("pi");
  cluster.StartWorker("pi", {"--data-dir", "pi.d", "--secrets", secrets.path()});
  cluster.AwaitWorker("pi");
}

void OneWorker::Start(const std::string& name, const std::string& select) const {
  cluster.Submit(Named(name, select));
}

void OneWorker::AwaitRows(const std::string& query, const std::string& rows) const {
  constexpr size_t kMostShown = 2000;
  const auto read = [&] {
    return cluster.folder().Read(query + ".csv");
  };
  ASSERT_TRUE(Eventually([&] { return read().size() >= rows.size(); }))
      << read().substr(0, kMostShown) << cluster.Nebuli({"status", query}).output;
  ASSERT_TRUE(read() == rows) << read().substr(0, kMostShown);
}

Outcome OneWorker::RunAlone(const std::string& sql) const {
  return RunToEnd(cluster.folder(), {"nebuli", "run", "-e", sql});
}

std::string OneWorker::ErrorOf(const std::string& sql) const {
  const Outcome outcome = RunAlone(sql);
  EXPECT_EQ(outcome.status, 1) << sql;
  return outcome.errors;
}

std::string Numbers(int first, int last) {
  std::string lines;
  for (int number = first; number <= last; ++number) absl::StrAppend(&lines, number, "\n");
  return lines;
}

void AwaitOutput(const Process& process, const std::string& output) {
  ASSERT_TRUE(Eventually([&] {
    return process.output().size() >= output.size() || process.has_ended();
  })) << process.output()
      << process.errors();
  ASSERT_TRUE(process.output() == output) << process.output().substr(0, 2000) << process.errors();
}

}  // namespace nes::test
