#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-connectors/database/database.h"
#include "nes-connectors/postgresql/libpq.h"
#include "nes-connectors/postgresql/postgres_server.h"

namespace nes {

// libpq's calls that do not block, as calls that wait until `stop` is requested. Errors are as
// Database has them. Not safe for concurrent use.
class PostgresConnection {
 public:
  enum class Purpose : uint8_t { kQueries, kReplication };
  using ResultConsumer = absl::FunctionRef<absl::Status(PGresult*)>;

  static absl::StatusOr<std::unique_ptr<PostgresConnection>> Open(const PostgresServer& server,
                                                                  Purpose purpose,
                                                                  const std::stop_token& stop);

  std::string address() const;

  // Passes on each row as a result of its own, and then the statement's. A COPY ends the call once
  // it has begun.
  absl::Status Run(const std::string& sql, absl::Span<const Field> parameters,
                   ResultConsumer consume);
  absl::Status Run(const std::string& sql);

  // These are for a COPY.
  absl::Status Send(absl::string_view bytes);
  absl::Status EndSending();

  // The rest never wait. The socket becomes readable when more has arrived.
  int socket() const { return library_.PQsocket(handle_.get()); }

  // Run, a result at a time.
  absl::Status Ask(const std::string& sql, absl::Span<const Field> parameters);
  absl::StatusOr<Arrival> TakeNextResult(ResultConsumer consume);

  // For the short messages of a COPY in both directions. One that has yet to come is empty.
  absl::Status Offer(absl::string_view message);
  absl::StatusOr<std::string> Receive();

 private:
  using Handle = std::unique_ptr<PGconn, void (*)(PGconn*)>;

  PostgresConnection(Handle handle, std::stop_token stop)
      : handle_(std::move(handle)), stop_(std::move(stop)) {}

  absl::Status Establish();
  absl::Status Flush();
  absl::Status TakeResults(ResultConsumer consume);
  absl::StatusOr<bool> Await(int events, absl::Time deadline) const;
  absl::Status Lost() const;

  const Libpq& library_ = Libpq::Get();
  const Handle handle_;
  const std::stop_token stop_;
};

}  // namespace nes
