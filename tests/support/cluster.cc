#include "tests/support/cluster.h"

#include <algorithm>
#include <csignal>
#include <regex>

#include "absl/strings/match.h"
#include "gtest/gtest.h"

namespace nes::test {
namespace {

Arguments Join(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void ExpectCleanShutdown(Process& daemon) {
  daemon.Signal(SIGTERM);
  const Outcome outcome = daemon.Wait();
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
}

// That which the daemon's log gives after `announcement`.
std::string AwaitAddress(const Process& daemon, const std::string& announcement) {
  const std::regex pattern(announcement + R"((\S+:\d+)[.,])");
  std::string log;
  std::smatch match;
  EXPECT_TRUE(Eventually([&] {
    log = daemon.errors();
    return std::regex_search(log, match, pattern);
  })) << log;
  return match.str(1);
}

}  // namespace

Cluster::Cluster(const Arguments& coordinator_flags) { StartCoordinator(coordinator_flags); }

Cluster::~Cluster() {
  for (const auto& [name, worker] : workers_) ExpectCleanShutdown(*worker);
  if (coordinator_ != nullptr) ExpectCleanShutdown(*coordinator_);
}

void Cluster::StartCoordinator(const Arguments& flags) {
  coordinator_ = std::make_unique<Process>(folder_.path(),
                                           Join({"nes-coordinator", "--listen", address_}, flags));
  address_ = AwaitAddress(*coordinator_, "Listening on ");
}

Process& Cluster::StartWorker(const std::string& name, const Arguments& flags) {
  workers_[name] = std::make_unique<Process>(
      folder_.path(), Join({"nes-worker", "--name", name, "--coordinator", address_}, flags));
  return *workers_[name];
}

void Cluster::StartWorkerBehind(TcpRelay& link, const std::string& name, Arguments flags) {
  const Process& worker =
      StartWorker(name, Join(std::move(flags), {"--advertise", link.address()}));
  const std::string address = AwaitAddress(worker, "takes channels on ");
  link.LeadTo(std::stoi(address.substr(address.rfind(':') + 1)));
  AwaitWorker(name);
}

void Cluster::KillWorker(const std::string& name) { workers_.erase(name); }

void Cluster::AwaitWorker(const std::string& name) const {
  ASSERT_TRUE(Eventually([&] {
    const Json topology(Nebuli({"topology", "--json"}).output);
    return std::ranges::any_of(topology["workers"].elements(), [&](const Json& worker) {
      return worker["name"].text() == name && worker["connected"].boolean();
    });
  }));
}

Arguments Cluster::NebuliCommand(const Arguments& arguments) const {
  return Join({"nebuli", "-s", address_}, arguments);
}

Outcome Cluster::Nebuli(const Arguments& arguments) const {
  return RunToEnd(folder_, NebuliCommand(arguments));
}

Json Cluster::StatusOf(const std::string& query) const {
  return Json(Nebuli({"status", query, "--json"}).output)["queries"].elements().at(0);
}

std::string Cluster::Do(const Arguments& arguments) const {
  const Outcome outcome = Nebuli(arguments);
  EXPECT_EQ(outcome.status, 0) << testing::PrintToString(arguments) << outcome.errors;
  return outcome.errors;
}

void Cluster::AwaitState(const std::string& query, const std::string& state) const {
  ASSERT_TRUE(Eventually([&] { return StatusOf(query)["state"].text() == state; }))
      << Nebuli({"status", query}).output;
}

void Cluster::AwaitCount(const std::string& query, const std::string& member, int64_t count) const {
  ASSERT_TRUE(Eventually([&] { return StatusOf(query)[member].number() == count; }))
      << Nebuli({"status", query}).output;
}

void Cluster::AwaitStatus(const std::string& query, const std::string& text) const {
  std::string status;
  ASSERT_TRUE(Eventually([&] {
    status = Nebuli({"status", query}).output;
    return absl::StrContains(status, text);
  })) << status;
}

std::set<std::string> Cluster::WorkersOf(const std::string& query,
                                         const std::string& beginning) const {
  std::vector<Json> operators;
  EXPECT_TRUE(Eventually([&] {
    operators = StatusOf(query)["operators"].elements();
    return !operators.empty();
  }));
  std::set<std::string> workers;
  for (const Json& entry : operators) {
    if (absl::StartsWith(entry["operator"].text(), beginning))
      workers.insert(entry["worker"].text());
  }
  return workers;
}

}  // namespace nes::test
