#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "tests/support/folder.h"
#include "tests/support/json.h"
#include "tests/support/process.h"
#include "tests/support/tcp_relay.h"

namespace nes::test {

// A coordinator and workers as processes on loopback, all working in one folder.
class Cluster {
 public:
  explicit Cluster(const Arguments& coordinator_flags = {});

  // Expects every daemon that is left to shut down cleanly.
  ~Cluster();

  const Folder& folder() const { return folder_; }
  const std::string& address() const { return address_; }

  // Does not wait for the worker to register.
  Process& StartWorker(const std::string& name, const Arguments& flags = {});
  // The others reach it through `link`. Waits until it has registered.
  void StartWorkerBehind(TcpRelay& link, const std::string& name, Arguments flags = {});
  void KillWorker(const std::string& name);
  void AwaitWorker(const std::string& name) const;

  // The next one has the same address.
  void KillCoordinator() { coordinator_.reset(); }
  void StartCoordinator(const Arguments& flags = {});

  // The command line for `nebuli -s ADDRESS arguments...`, and its result.
  Arguments NebuliCommand(const Arguments& arguments) const;
  Outcome Nebuli(const Arguments& arguments) const;

  // Expects success, and returns what it has told.
  std::string Do(const Arguments& arguments) const;
  std::string Submit(const std::string& sql) const { return Do({"submit", "-e", sql}); }

  Json StatusOf(const std::string& query) const;

  // Until a member of the query's status has that value.
  void AwaitState(const std::string& query, const std::string& state) const;
  void AwaitCount(const std::string& query, const std::string& member, int64_t count) const;

  // Until its status has that text.
  void AwaitStatus(const std::string& query, const std::string& text) const;

  // The workers of the operators whose descriptions begin so, once they have reported.
  std::set<std::string> WorkersOf(const std::string& query, const std::string& beginning) const;

 private:
  Folder folder_;
  std::string address_ = "127.0.0.1:0";
  std::unique_ptr<Process> coordinator_;
  std::map<std::string, std::unique_ptr<Process>> workers_;
};

}  // namespace nes::test
