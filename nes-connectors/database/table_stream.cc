#include "nes-connectors/database/table_stream.h"

#include <fcntl.h>

#include "absl/strings/str_cat.h"
#include "boost/asio/io_context.hpp"
#include "boost/asio/posix/stream_descriptor.hpp"
#include "boost/asio/post.hpp"
#include "boost/asio/steady_timer.hpp"
#include "boost/asio/strand.hpp"

#include "nes-common/status.h"
#include "nes-connectors/database/table_options.h"
#include "nes-connectors/live/waiting.h"

namespace nes {
namespace {

namespace asio = boost::asio;

// All waiting is on the strand. Connecting and disconnecting block in every client library, so they
// borrow a thread for as long as they take. One action is under way at a time.
class TableDriver : public std::enable_shared_from_this<TableDriver> {
 public:
  TableDriver(DatabaseOpener open, TableReader read, TableReading reading, IoPool& io)
      : open_(std::move(open)), read_(std::move(read)), reading_(std::move(reading)), io_(io) {}

  void Start() {
    on_stop_.emplace(reading_.stop, MakeWake());
    reading_.inbox->Show({.is_up = false, .description = "connecting"});
    Reconnect();
  }

 private:
  using Action = void (TableDriver::*)();

  void Reconnect() {
    if (!reading_.stop.stop_requested()) io_.RunAside(Bind(&TableDriver::Connect));
  }

  void Connect() {
    status_ = SetUp();
    if (!status_.ok()) return Disconnect();
    asio::post(strand_, Bind(&TableDriver::Advance));
  }

  absl::Status SetUp() {
    NES_ASSIGN_OR_RETURN(database_, open_(reading_.stop));
    NES_ASSIGN_OR_RETURN(stream_, read_(*database_, reading_));
    if (!stream_->socket()) return absl::OkStatus();
    // A copy, since the library closes its own whenever it likes.
    boost::system::error_code error;
    std::ignore = socket_.assign(fcntl(*stream_->socket(), F_DUPFD_CLOEXEC, 0), error);
    return error ? absl::UnavailableError(error.message()) : absl::OkStatus();
  }

  void Advance() {
    if (socket_.is_open()) return Step();
    io_.RunAside(Bind(&TableDriver::Step));
  }

  void Step() {
    const absl::StatusOr<std::optional<TableStream::Wait>> wait =
        reading_.stop.stop_requested() ? Stopped() : stream_->Step();
    if (wait.ok() && wait->has_value()) return Await(**wait, &TableDriver::Advance);
    status_ = wait.status();
    io_.RunAside(Bind(&TableDriver::Disconnect));
  }

  // A stream that has once begun outlasts any error, since someone may put that right.
  void Disconnect() {
    socket_.close();
    stream_.reset();
    database_.reset();
    const bool has_begun = !reading_.place.empty();
    const bool goes_on = ReadsInserts(reading_.options)
                             ? has_begun || absl::IsUnavailable(status_)
                             : !has_begun && absl::IsUnavailable(status_);
    if (!goes_on) return reading_.inbox->End(status_);
    if (!reading_.gathered.empty()) reading_.Deliver();
    reading_.inbox->Show(Connection::Failing(absl::StrCat("cannot read the table '",
                                                          reading_.options.GetText(kTableName),
                                                          "': ", status_.message())));
    Await({.longest = backoff_.Next()}, &TableDriver::Reconnect);
  }

  void Await(TableStream::Wait wait, Action next) {
    asio::post(strand_, [this, self = shared_from_this(), wait, next] {
      if (reading_.stop.stop_requested() || wait.longest <= absl::ZeroDuration())
        return (this->*next)();
      timer_.expires_after(absl::ToChronoNanoseconds(std::min(wait.longest, absl::Hours(1))));
      timer_.async_wait([this, self, next](boost::system::error_code /*error*/) {
        if (socket_.is_open()) socket_.cancel();
        (this->*next)();
      });
      if (wait.for_input) AwaitInput();
      if (wait.for_room) AwaitRoom();
    });
  }

  void AwaitInput() {
    socket_.async_wait(asio::posix::descriptor_base::wait_read,
                       [self = shared_from_this()](boost::system::error_code error) {
                         if (error != asio::error::operation_aborted) self->timer_.cancel();
                       });
  }

  // The inbox keeps each callback until there is room, so it gets only one at a time.
  void AwaitRoom() {
    if (awaits_room_->exchange(true)) return;
    reading_.inbox->OnRoom([awaits_room = awaits_room_, wake = MakeWake()] {
      *awaits_room = false;
      wake();
    });
  }

  // Cuts the present wait short, from any thread.
  std::function<void()> MakeWake() {
    return [weak = weak_from_this()] {
      std::shared_ptr<TableDriver> self = weak.lock();
      if (self == nullptr) return;
      const auto strand = self->strand_;
      asio::post(strand, [self = std::move(self)] { self->timer_.cancel(); });
    };
  }

  std::function<void()> Bind(Action action) { return std::bind_front(action, shared_from_this()); }

  const DatabaseOpener open_;
  const TableReader read_;
  TableReading reading_;
  IoPool& io_;

  asio::strand<asio::io_context::executor_type> strand_{io_.context().get_executor()};
  asio::steady_timer timer_{strand_};
  asio::posix::stream_descriptor socket_{strand_};
  const std::shared_ptr<std::atomic<bool>> awaits_room_ = std::make_shared<std::atomic<bool>>();
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;

  std::unique_ptr<Database> database_;
  std::unique_ptr<TableStream> stream_;
  absl::Status status_;  // That the connection has ended with.
  Backoff backoff_;
};

}  // namespace

absl::StatusOr<RowMessages> TableReading::MatchTable(Database& database) const {
  NES_ASSIGN_OR_RETURN(const std::vector<DatabaseColumn> all,
                       database.Describe(database.QuoteTable(options.GetText(kTableName))));
  NES_ASSIGN_OR_RETURN(std::vector<DatabaseColumn> matched, MatchColumns(columns, all));
  return RowMessages(columns, std::move(matched));
}

void TableReading::Deliver(Receipt receipt) {
  inbox->Put({.bytes = std::exchange(gathered, {}), .place = place, .receipt = std::move(receipt)});
}

void KeepReading(DatabaseOpener open, TableReader read, TableReading reading, IoPool& io) {
  const auto driver =
      std::make_shared<TableDriver>(std::move(open), std::move(read), std::move(reading), io);
  asio::post(io.context(), [driver] { driver->Start(); });
}

}  // namespace nes
