#include "nebuli/feedback/progress.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>

#include "absl/strings/str_format.h"

#include "nebuli/feedback/messages.h"
#include "nebuli/feedback/terminal.h"
#include "nes-common/program/transient_line.h"

namespace nes {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kFirstDelay(1000);
constexpr std::chrono::milliseconds kInterval(250);

// The rate is over this many intervals, because workers report no more often than it is drawn.
constexpr size_t kRateIntervals = 12;

struct Sample {
  Clock::time_point time;
  uint64_t rows_in = 0;
};

std::string Abbreviate(double count) {
  if (count >= 1e9) return absl::StrFormat("%.2fG", count / 1e9);
  if (count >= 1e6) return absl::StrFormat("%.1fM", count / 1e6);
  if (count >= 1e4) return absl::StrFormat("%.1fk", count / 1e3);
  return absl::StrFormat("%.0f", count);
}

proto::QueryStatus Sum(const proto::StatusReply& status, const std::set<std::string>& names) {
  proto::QueryStatus total;
  for (const proto::QueryStatus& query : status.queries()) {
    if (!names.contains(query.name())) continue;
    total.set_rows_in(total.rows_in() + query.rows_in());
    total.set_rows_out(total.rows_out() + query.rows_out());
    total.set_bytes_read(total.bytes_read() + query.bytes_read());
    total.set_bytes_total(total.bytes_total() + query.bytes_total());
  }
  return total;
}

// False if it was cut short.
bool Sleep(std::chrono::milliseconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

bool IsBackgroundJob() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

// What cannot wait for a query's end, which may never come. Each is told once.
class EarlyWarnings {
 public:
  void TellOf(const proto::QueryStatus& query) {
    for (const std::string& trouble : query.troubles()) TellOnce("warning: " + trouble);
    const bool reads_to_an_end = query.state() != "running" || query.bytes_total() > 0;
    const bool has_faults = query.bad_rows() + query.late_rows() + query.malformed_values() > 0;
    if (reads_to_an_end || !has_faults || !queries_with_faults_.insert(query.name()).second) return;
    for (const std::string& warning : query.warnings()) TellOnce("warning, so far: " + warning);
  }

 private:
  void TellOnce(const std::string& line) {
    constexpr size_t kMostTold = 20;
    if (told_.size() < kMostTold && told_.insert(line).second) Tell(line);
  }

  std::set<std::string> told_;
  std::set<std::string> queries_with_faults_;
};

void Draw(const std::stop_token& stop, const Client& client, const std::set<std::string>& names) {
  const Clock::time_point start = Clock::now();
  std::deque<Sample> samples = {{.time = start}};
  EarlyWarnings warnings;
  for (auto delay = kFirstDelay; Sleep(delay, stop); delay = kInterval) {
    const absl::StatusOr<proto::StatusReply> status = client.Until(stop).GetStatus("");
    if (!status.ok()) break;
    for (const proto::QueryStatus& query : status->queries()) {
      if (names.contains(query.name())) warnings.TellOf(query);
    }
    if (!TerminalCanRedraw()) continue;
    const proto::QueryStatus total = Sum(*status, names);
    const Sample now = {.time = Clock::now(), .rows_in = total.rows_in()};
    const Sample then = samples.front();
    const double rate = static_cast<double>(now.rows_in - std::min(now.rows_in, then.rows_in)) /
                        std::chrono::duration<double>(now.time - then.time).count();
    samples.push_back(now);
    if (samples.size() > kRateIntervals) samples.pop_front();
    const std::string line = DescribeProgress(total, rate, absl::FromChrono(now.time - start));
    // A line that wrapped could not be redrawn.
    if (!IsBackgroundJob()) TransientLine::Show(line.substr(0, TerminalWidth() - 1));
  }
  TransientLine::Erase();
}

}  // namespace

ProgressLine::ProgressLine(const Client& client, const std::vector<std::string>& queries) {
  if (queries.empty()) return;
  thread_ = std::jthread(Draw, client, std::set(queries.begin(), queries.end()));
}

std::string DescribeProgress(const proto::QueryStatus& total, double rows_per_second,
                             absl::Duration elapsed) {
  std::string share;
  if (total.bytes_total() > 0) {
    const uint64_t read = std::min(total.bytes_read(), total.bytes_total());
    share = absl::StrFormat("%d%%  ", 100 * read / total.bytes_total());
  }
  const int64_t seconds = absl::ToInt64Seconds(elapsed);
  return absl::StrFormat("%s%s %s in, %s out, %s rows/s, %d:%02d", share,
                         Abbreviate(static_cast<double>(total.rows_in())),
                         total.rows_in() == 1 ? "row" : "rows",
                         Abbreviate(static_cast<double>(total.rows_out())),
                         Abbreviate(rows_per_second), seconds / 60, seconds % 60);
}

}  // namespace nes
