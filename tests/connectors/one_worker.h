#pragma once

#include <string>

#include "gmock/gmock.h"

#include "tests/support/cluster.h"

namespace nes::test {

// A cluster of one worker, which has a data directory.
class OneWorker : public testing::Test {
 protected:
  OneWorker() { RestartWorker(); }

  // The one before is killed.
  void RestartWorker();

  // Runs `select` as the query `name`, into a file of its own.
  void Start(const std::string& name, const std::string& select) const;
  void AwaitRows(const std::string& query, const std::string& rows) const;

  // `nebuli run`, apart from the cluster.
  Outcome RunAlone(const std::string& sql) const;
  // Expects that to fail, and returns its message.
  std::string ErrorOf(const std::string& sql) const;

  Folder secrets;
  Cluster cluster{{"--data-dir", "coordinator.d"}};
};

// A line for each number from `first` to `last`.
std::string Numbers(int first, int last);

void AwaitOutput(const Process& process, const std::string& output);

}  // namespace nes::test
