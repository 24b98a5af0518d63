#pragma once

#include <memory>
#include <string>

#include "tests/support/process.h"
#include "tests/support/tcp_server.h"

namespace nes::test {

// A server with an empty database, on a free port. The user `postgres` needs no password, and
// any other does.
class Postgres {
 public:
  Postgres();
  Postgres(const Postgres&) = delete;
  Postgres& operator=(const Postgres&) = delete;
  ~Postgres() { Crash(); }

  void Start();
  // It has to recover at its next start.
  void Crash();

  std::string port() const { return std::to_string(port_.port()); }
  std::string uri(const std::string& user = "postgres") const {
    return "postgresql://" + user + "@127.0.0.1:" + port() + "/postgres";
  }
  // The option of a connector that leads here.
  std::string option() const { return "server_uri = '" + uri() + "'"; }

  // A client that prints rows with bars between their values.
  Arguments Client(const Arguments& arguments) const;
  // Expects success, and returns the rows.
  std::string Run(const std::string& sql) const;
  // Until `sql` gives these rows.
  void Await(const std::string& sql, const std::string& rows) const;

 private:
  Folder folder_;
  TcpServer port_;
  std::unique_ptr<Process> server_;
};

}  // namespace nes::test
