#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"

#include "nes-common/simd/scan.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-runtime/input/format/input_format.h"
#include "nes-runtime/message.h"

namespace nes {
namespace {

class Messages final : public Records {
 public:
  // The first message begins at `start`.
  Messages(const char* start, std::vector<Text> messages)
      : start_(start), messages_(std::move(messages)) {}

  size_t size() const override { return messages_.size(); }
  size_t lines() const override { return messages_.size(); }
  size_t OffsetOf(uint32_t record) const override { return messages_[record].data - start_; }

  void Convert(size_t /*column*/, Selection records, ColumnData output,
               std::vector<uint32_t>& /*unread*/) override {
    for (const uint32_t record : records) output.As<Text>()[record] = messages_[record];
  }

  // Any bytes are a value.
  Flaw Judge(size_t /*column*/, uint32_t /*record*/) override { NES_UNREACHABLE(); }
  std::string Explain(size_t /*column*/, uint32_t /*record*/) override { NES_UNREACHABLE(); }

 private:
  const char* start_;
  std::vector<Text> messages_;
};

class RawFormat final : public InputFormat {
 public:
  explicit RawFormat(const Options& options) {
    if (options.Has("message_size")) size_ = options.GetCount("message_size");
    if (options.Has("tuple_delimiter")) terminator_ = TerminatorOf(options);
  }

  size_t MeasureWholeRecords(absl::string_view bytes) const override {
    if (size_) return bytes.size() - (bytes.size() % *size_);
    return terminator_.empty() ? 0 : bytes.rfind(terminator_.back()) + 1;
  }

  size_t MeasureFirstRecord(absl::string_view bytes) const override {
    if (size_) return std::min(*size_, bytes.size());
    const size_t end =
        terminator_.empty() ? absl::string_view::npos : bytes.find(terminator_.back());
    return end == absl::string_view::npos ? bytes.size() : end + 1;
  }

  void AppendPayload(absl::string_view payload, std::string& records) const override {
    records.append(payload.data(), payload.size());
    if (!terminator_.empty() && !absl::EndsWith(payload, terminator_)) records += terminator_;
  }

  size_t CountLines(absl::string_view bytes) const override {
    if (size_) return bytes.size() / *size_;
    return terminator_.empty() ? 0 : CountBytes(bytes, terminator_.back());
  }

  std::unique_ptr<Records> Split(Text records, uint64_t /*position*/, Arena& /*arena*/,
                                 ReportBad report) const override {
    std::vector<Text> messages;
    for (absl::string_view rest = records.view(); !rest.empty();) {
      absl::string_view message = rest.substr(0, MeasureFirstRecord(rest));
      rest.remove_prefix(message.size());
      if (size_ && message.size() < *size_) {
        report(message.data() - records.data, [&] {
          return absl::StrFormat("The last message has %s, but message_size is %d.",
                                 CountOf(message.size(), "byte"), *size_);
        });
        break;
      }
      if (!absl::ConsumeSuffix(&message, terminator_))
        absl::ConsumeSuffix(&message, {&terminator_.back(), 1});
      messages.push_back({.data = message.data(), .size = message.size()});
    }
    return std::make_unique<Messages>(records.data, std::move(messages));
  }

 private:
  std::optional<size_t> size_;
  std::string terminator_;  // Empty if there is none.
};

// For a source that has messages of its own.
class WholePayloads final : public InputFormat {
 public:
  void AppendPayload(absl::string_view payload, std::string& records) const override {
    AppendMessage(payload, {}, records);
  }

  // It is only ever given whole ones, and its source counts them.
  size_t MeasureWholeRecords(absl::string_view bytes) const override { return bytes.size(); }
  size_t MeasureFirstRecord(absl::string_view bytes) const override {
    return MeasureMessage(bytes);
  }
  size_t CountLines(absl::string_view /*bytes*/) const override { return 0; }

  std::unique_ptr<Records> Split(Text records, uint64_t /*position*/, Arena& /*arena*/,
                                 ReportBad /*report*/) const override {
    std::vector<Text> messages;
    for (absl::string_view rest = records.view(); !rest.empty();) {
      const absl::string_view payload = TakeMessage(rest).payload;
      messages.push_back({.data = payload.data(), .size = payload.size()});
    }
    const char* const start = messages.empty() ? records.data : messages.front().data;
    return std::make_unique<Messages>(start, std::move(messages));
  }
};

absl::Status CheckOptions(const Options& options) {
  if (!options.Has("message_size")) return absl::OkStatus();
  if (options.Has("tuple_delimiter"))
    return InvalidInput(
        "`message_size` and `tuple_delimiter` both say where a message ends. Remove one.");
  if (options.GetCount("message_size") <= kLongestRecord) return absl::OkStatus();
  return InvalidInput("`message_size` may be %d MiB at most.", kLongestRecord >> 20);
}

absl::Status CheckColumns(const Options& /*options*/, const Schema& schema) {
  if (schema.size() == 1 && schema[0].type == Type::kText) return absl::OkStatus();
  return InvalidInput(
      "The Raw format fills one BLOB column. Declare only that, or give the others as tags.");
}

absl::StatusOr<Detection> Detect(const Sample& /*sample*/, const Expectation& expected) {
  const bool is_divided =
      expected.options.Has("message_size") || expected.options.Has("tuple_delimiter");
  if (expected.framing == Framing::kMessages && !is_divided)
    return Detection{.format = std::make_shared<WholePayloads>()};
  return Detection{.format = std::make_shared<RawFormat>(expected.options)};
}

absl::StatusOr<Inference> Infer(const Sample& /*sample*/, const Options& /*options*/) {
  return Inference{.schema = {{.name = {"payload"}, .type = Type::kText}}};
}

const InputFormatRegistration kRawInput(
    {
        .name = "Raw",
        .summary =
            "Each message is one BLOB, with its bytes as they are. By default a message is "
            "one of the source's own, a whole file, or all that a pipe or connection brings.",
        .options = {{.name = "message_size",
                     .kind = OptionKind::kBytes,
                     .summary = "Each message has this many bytes."},
                    {.name = "tuple_delimiter",
                     .kind = OptionKind::kTerminator,
                     .summary = "Each message ends with this, which is no part of it."}},
        .file_endings = {".jpg", ".jpeg", ".png"},
        .check_options = CheckOptions,
        .check_columns = CheckColumns,
    },
    {.detect = Detect, .infer = Infer, .is_text = false});

}  // namespace
}  // namespace nes
