#include "tests/connectors/peers/postgres.h"

#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "absl/strings/match.h"
#include "gtest/gtest.h"

namespace nes::test {
namespace {

// Debian keeps the programs off the PATH, in a folder for each version.
std::string Locate(const std::string& program) {
  std::error_code error;
  for (const auto& version : std::filesystem::directory_iterator("/usr/lib/postgresql", error)) {
    if (exists(version.path() / "bin/postgres")) return version.path() / "bin" / program;
  }
  return program;
}

// The server refuses to run as root.
Arguments AsOrdinaryUser(Arguments command) {
  if (geteuid() == 0)
    command.insert(command.begin(), {"setpriv", "--reuid=postgres", "--regid=postgres",
                                     "--clear-groups", "--pdeathsig=QUIT"});
  return command;
}

}  // namespace

Postgres::Postgres() {
  if (geteuid() == 0) EXPECT_EQ(RunToEnd(folder_, {"chown", "postgres", "."}).status, 0);
  const Outcome made =
      RunToEnd(folder_, AsOrdinaryUser({Locate("initdb"), "--no-sync", "--no-locale", "-E", "UTF8",
                                        "-U", "postgres", "data"}));
  EXPECT_EQ(made.status, 0) << made.errors;
  folder_.Write("data/pg_hba.conf",
                "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n");
  Start();
}

void Postgres::Start() {
  server_ = std::make_unique<Process>(
      folder_.path(), AsOrdinaryUser({Locate("postgres"), "-D", "data", "-h", "127.0.0.1", "-p",
                                      port(), "-k", "", "--fsync=off", "--wal_level=logical"}));
  ASSERT_TRUE(Eventually([&] {
    return absl::StrContains(server_->errors(), "ready to accept") || server_->has_ended();
  }));
  ASSERT_FALSE(server_->has_ended()) << server_->errors();
}

void Postgres::Crash() {
  server_->Signal(SIGQUIT);
  server_->Wait();
}

Arguments Postgres::Client(const Arguments& arguments) const {
  Arguments command = {Locate("psql"),  "--no-psqlrc", "--no-align",
                       "--tuples-only", "--quiet",     uri()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

std::string Postgres::Run(const std::string& sql) const {
  const Outcome outcome = RunToEnd(folder_, Client({"-c", "SET TimeZone = 'UTC'", "-c", sql}));
  EXPECT_EQ(outcome.status, 0) << sql << "\n" << outcome.errors;
  return outcome.output;
}

void Postgres::Await(const std::string& sql, const std::string& rows) const {
  Outcome outcome;
  ASSERT_TRUE(Eventually([&] {
    outcome = RunToEnd(folder_, Client({"-c", sql}));
    return outcome.output == rows;
  })) << sql
      << "\n"
      << outcome.output << outcome.errors;
}

}  // namespace nes::test
