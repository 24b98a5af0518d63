#include "nes-connectors/postgresql/postgres_connection.h"

#include <poll.h>

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"

#include "nes-common/program/long_wait.h"
#include "nes-common/status.h"
#include "nes-connectors/live/waiting.h"

namespace nes {
namespace {

using OwnedResult = std::unique_ptr<PGresult, void (*)(PGresult*)>;

constexpr absl::Duration kConnectingTime = absl::Seconds(10);

// Calls one of libpq's functions that take keywords. It ignores empty values.
template <typename Function>
auto CallWith(const PostgresKeywords& keywords, Function function) {
  std::vector<const char*> names;
  std::vector<const char*> values;
  for (const auto& [name, value] : keywords) {
    names.push_back(name.c_str());
    values.push_back(value.c_str());
  }
  names.push_back(nullptr);
  values.push_back(nullptr);
  return function(names.data(), values.data(), /*expand_dbname=*/0);
}

// Its first line, as a sentence.
std::string Tidy(const char* message) {
  const absl::string_view all = message == nullptr ? "" : message;
  return absl::StrCat(
      absl::StripSuffix(
          absl::StrJoin(absl::StrSplit(all.substr(0, all.find('\n')), ' ', absl::SkipEmpty()), " "),
          "."),
      ".");
}

absl::StatusCode CodeOf(absl::string_view state) {
  // Connections, rollbacks, resources, shutdowns, locks, and a server that has become a standby.
  for (const char* passing : {"08", "40", "53", "57", "55P03", "55006", "25006"}) {
    if (absl::StartsWith(state, passing)) return absl::StatusCode::kUnavailable;
  }
  if (state == "42P01" || state == "3F000") return absl::StatusCode::kNotFound;
  // Of two who create a table at once, one may find that its row type exists, as if by a duplicate
  // key.
  if (state == "42P07" || state == "42710" || state == "23505")
    return absl::StatusCode::kAlreadyExists;
  return state.empty() ? absl::StatusCode::kUnavailable : absl::StatusCode::kInvalidArgument;
}

absl::Status StatusOf(const PGresult* result) {
  const Libpq& library = Libpq::Get();
  if (library.PQresultStatus(result) != PGRES_FATAL_ERROR) return absl::OkStatus();
  const char* const state = library.PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* const primary = library.PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  std::string text = Tidy(primary == nullptr ? library.PQresultErrorMessage(result) : primary);
  for (const unsigned char field : {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_MESSAGE_HINT}) {
    if (const char* const more = library.PQresultErrorField(result, field))
      absl::StrAppend(&text, " ", Tidy(more));
  }
  return {CodeOf(state == nullptr ? "" : state), text};
}

absl::Status Ignore(PGresult* /*result*/) { return absl::OkStatus(); }

}  // namespace

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresConnection::Open(
    const PostgresServer& server, Purpose purpose, const std::stop_token& stop) {
  const Libpq& library = Libpq::Get();
  NES_ASSIGN_OR_RETURN(PostgresKeywords keywords, server.ListKeywords());
  if (purpose == Purpose::kReplication) keywords["replication"] = "database";
  AnnounceLongWait();
  // A failure does not say whether it is the server's state or our login. It is the login if it
  // comes again once the server is known to take connections.
  for (bool is_ready = false;; is_ready = true) {
    std::unique_ptr<PostgresConnection> connection(new PostgresConnection(
        {CallWith(keywords, library.PQconnectStartParams), library.PQfinish}, stop));
    absl::Status status = connection->Establish();
    if (status.ok()) return connection;
    if (absl::IsDeadlineExceeded(status)) return absl::UnavailableError(status.message());
    if (!absl::IsUnavailable(status)) return status;
    const PGPing ping = CallWith(keywords, library.PQpingParams);
    if (ping == PQPING_REJECT || ping == PQPING_NO_RESPONSE ||
        absl::StrContains(status.message(), "too many"))
      return status;
    if (is_ready) return absl::InvalidArgumentError(status.message());
  }
}

absl::Status PostgresConnection::Establish() {
  if (library_.PQstatus(handle_.get()) == CONNECTION_BAD) return Lost();
  library_.PQsetNoticeProcessor(
      handle_.get(), [](void* /*argument*/, const char* /*notice*/) {}, nullptr);
  const absl::Time deadline = absl::Now() + kConnectingTime;
  for (auto state = PGRES_POLLING_WRITING; state != PGRES_POLLING_OK;
       state = library_.PQconnectPoll(handle_.get())) {
    if (state == PGRES_POLLING_FAILED) return Lost();
    NES_ASSIGN_OR_RETURN(const bool is_ready,
                         Await(state == PGRES_POLLING_READING ? POLLIN : POLLOUT, deadline));
    if (!is_ready) return absl::DeadlineExceededError(address() + " does not answer.");
  }
  library_.PQsetnonblocking(handle_.get(), 1);
  return Run("SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET extra_float_digits = 3");
}

std::string PostgresConnection::address() const {
  return absl::StrCat(library_.PQhost(handle_.get()), ":", library_.PQport(handle_.get()), "/",
                      library_.PQdb(handle_.get()));
}

absl::Status PostgresConnection::Lost() const {
  return absl::UnavailableError(Tidy(library_.PQerrorMessage(handle_.get())));
}

absl::StatusOr<bool> PostgresConnection::Await(int events, absl::Time deadline) const {
  constexpr int64_t kRoundMilliseconds = 50;
  pollfd watched{.fd = library_.PQsocket(handle_.get()), .events = static_cast<int16_t>(events)};
  if (watched.fd < 0) return Lost();
  while (!stop_.stop_requested()) {
    const int64_t left = absl::ToInt64Milliseconds(deadline - absl::Now());
    if (poll(&watched, 1, static_cast<int>(std::clamp<int64_t>(left, 0, kRoundMilliseconds))) > 0)
      return true;
    if (left <= kRoundMilliseconds) return false;
    AnnounceLongWait();
  }
  return Stopped();
}

// The server may not read until we have.
absl::Status PostgresConnection::Flush() {
  while (const int left = library_.PQflush(handle_.get())) {
    if (left < 0) return Lost();
    NES_RETURN_IF_ERROR(Await(POLLIN | POLLOUT, absl::InfiniteFuture()).status());
    if (library_.PQconsumeInput(handle_.get()) == 0) return Lost();
  }
  return absl::OkStatus();
}

absl::Status PostgresConnection::TakeResults(ResultConsumer consume) {
  NES_RETURN_IF_ERROR(Flush());
  for (absl::Status status;;) {
    while (library_.PQisBusy(handle_.get()) != 0) {
      NES_RETURN_IF_ERROR(Await(POLLIN, absl::InfiniteFuture()).status());
      if (library_.PQconsumeInput(handle_.get()) == 0) return status.ok() ? Lost() : status;
    }
    const OwnedResult result(library_.PQgetResult(handle_.get()), library_.PQclear);
    if (result == nullptr) return status;
    const ExecStatusType kind = library_.PQresultStatus(result.get());
    if (kind == PGRES_COPY_IN || kind == PGRES_COPY_BOTH) return status;
    status.Update(StatusOf(result.get()));
    if (status.ok()) NES_RETURN_IF_ERROR(consume(result.get()));
  }
}

absl::Status PostgresConnection::Run(const std::string& sql) { return Run(sql, {}, Ignore); }

absl::Status PostgresConnection::Run(const std::string& sql, absl::Span<const Field> parameters,
                                     ResultConsumer consume) {
  NES_RETURN_IF_ERROR(Ask(sql, parameters));
  return TakeResults(consume);
}

absl::Status PostgresConnection::Ask(const std::string& sql, absl::Span<const Field> parameters) {
  std::vector<std::string> texts;
  texts.reserve(parameters.size());
  std::vector<const char*> values;
  for (const Field& parameter : parameters)
    values.push_back(parameter ? texts.emplace_back(*parameter).c_str() : nullptr);
  const int is_sent = values.empty()
                          ? library_.PQsendQuery(handle_.get(), sql.c_str())
                          : library_.PQsendQueryParams(
                                handle_.get(), sql.c_str(), static_cast<int>(values.size()),
                                nullptr, values.data(), nullptr, nullptr, /*resultFormat=*/0);
  if (is_sent == 0) return Lost();
  library_.PQsetSingleRowMode(handle_.get());
  return absl::OkStatus();
}

// Taking in input also sends what is left of the query.
absl::StatusOr<Arrival> PostgresConnection::TakeNextResult(ResultConsumer consume) {
  if (library_.PQisBusy(handle_.get()) != 0) {
    if (library_.PQconsumeInput(handle_.get()) == 0) return Lost();
    if (library_.PQisBusy(handle_.get()) != 0) return Arrival::kNothingYet;
  }
  const OwnedResult result(library_.PQgetResult(handle_.get()), library_.PQclear);
  if (result == nullptr) return Arrival::kEnd;
  NES_RETURN_IF_ERROR(StatusOf(result.get()));
  NES_RETURN_IF_ERROR(consume(result.get()));
  return Arrival::kRow;
}

// In pieces, since libpq moves all that is left each time that the socket takes some.
absl::Status PostgresConnection::Send(absl::string_view bytes) {
  constexpr size_t kPiece = size_t{64} << 10;
  while (!bytes.empty()) {
    const absl::string_view piece = bytes.substr(0, kPiece);
    const int is_taken =
        library_.PQputCopyData(handle_.get(), piece.data(), static_cast<int>(piece.size()));
    if (is_taken < 0) {
      NES_RETURN_IF_ERROR(TakeResults(Ignore));
      return Lost();
    }
    NES_RETURN_IF_ERROR(Flush());
    if (is_taken > 0) bytes.remove_prefix(piece.size());
  }
  return absl::OkStatus();
}

absl::Status PostgresConnection::EndSending() {
  if (library_.PQputCopyEnd(handle_.get(), nullptr) <= 0) return Lost();
  return TakeResults(Ignore);
}

absl::Status PostgresConnection::Offer(absl::string_view message) {
  const int size = static_cast<int>(message.size());
  const bool is_lost = library_.PQputCopyData(handle_.get(), message.data(), size) < 0 ||
                       library_.PQflush(handle_.get()) < 0;
  return is_lost ? Lost() : absl::OkStatus();
}

absl::StatusOr<std::string> PostgresConnection::Receive() {
  char* bytes = nullptr;
  int size = library_.PQgetCopyData(handle_.get(), &bytes, /*async=*/1);
  if (size == 0) {
    if (library_.PQconsumeInput(handle_.get()) == 0) return Lost();
    size = library_.PQgetCopyData(handle_.get(), &bytes, /*async=*/1);
  }
  const std::unique_ptr<char, void (*)(void*)> owned(bytes, library_.PQfreemem);
  if (size >= 0) return size == 0 ? "" : std::string(bytes, size);
  NES_RETURN_IF_ERROR(TakeNextResult(Ignore).status());
  return absl::UnavailableError("The server has ended the stream.");
}

}  // namespace nes
