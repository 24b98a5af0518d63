#include "nebuli/shell/input/line_source.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "nes-common/status.h"
#include "nes-sql/syntax/lexer.h"

namespace nes {
namespace {

class PlainInput final : public LineSource {
 public:
  PlainInput(Signals& signals, std::function<void()> on_idle)
      : signals_(signals), on_idle_(std::move(on_idle)) {}

  absl::StatusOr<Line> Read(absl::string_view /*unfinished*/) override {
    size_t end = buffer_.find('\n', begin_);
    while (end == std::string::npos) {
      buffer_.erase(0, std::exchange(begin_, 0));
      const size_t searched = buffer_.size();
      if (searched > sql::kLongestScript) {
        return InvalidInput("A line may have %d MiB. Split this one up.",
                            sql::kLongestScript >> 20);
      }
      if (has_ended_) return Line{.kind = Line::Kind::kEnd};
      const Signals::Event event = signals_.Await(STDIN_FILENO, kIdleInterval);
      if (event == Signals::Event::kInterrupt || event == Signals::Event::kEnd) {
        return Line{.kind = Line::Kind::kInterrupted};
      }
      if (event == Signals::Event::kSuspend) Signals::Suspend();
      if (event == Signals::Event::kTimeout) on_idle_();
      if (event == Signals::Event::kReadable) NES_RETURN_IF_ERROR(Fill());
      end = buffer_.find('\n', searched);
    }
    const size_t begin = std::exchange(begin_, end + 1);
    return Line{.text = buffer_.substr(begin, begin_ - begin)};
  }

 private:
  absl::Status Fill() {
    std::array<char, size_t{64} << 10> bytes;
    const ssize_t size = read(STDIN_FILENO, bytes.data(), bytes.size());
    if (size > 0) {
      buffer_.append(bytes.data(), size);
    } else if (size == 0) {
      has_ended_ = true;
      if (!buffer_.empty()) buffer_ += '\n';
    } else if (errno != EINTR && errno != EAGAIN) {
      return SystemError(errno, "Cannot read standard input");
    }
    return absl::OkStatus();
  }

  Signals& signals_;
  std::function<void()> on_idle_;
  std::string buffer_;
  size_t begin_ = 0;  // Of the next line.
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<LineSource> MakePlainInput(Signals& signals, std::function<void()> on_idle) {
  return std::make_unique<PlainInput>(signals, std::move(on_idle));
}

}  // namespace nes
