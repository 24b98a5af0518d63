#include "nes-runtime/input/messages/message_format.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-runtime/input/format/convert_fields.h"
#include "nes-runtime/input/format/record_stream.h"
#include "nes-runtime/input/messages/message_header.h"
#include "nes-runtime/message.h"

namespace nes {
namespace {

// Where each column's values come from.
struct Layout {
  struct Origin {
    bool is_attribute = false;
    size_t index = 0;  // Among the attributes, or the payload's columns.
  };
  Schema schema;
  std::vector<Origin> origins;
  bool is_text = true;
  std::vector<std::string> header;  // That a payload may begin with. Empty if it has none.
};

// Where one message begins, among the messages and among their payloads.
struct Entry {
  size_t offset = 0;
  size_t payload_offset = 0;
};

struct Payloads {
  std::string bytes;
  std::vector<Entry> entries;
  size_t messages = 0;  // Good or bad.

  size_t OffsetOfMessageAt(size_t payload_offset) const {
    return std::prev(std::ranges::upper_bound(entries, payload_offset, {}, &Entry::payload_offset))
        ->offset;
  }
};

Payloads JoinPayloads(absl::string_view messages, const InputFormat& format, const Layout& layout,
                      InputFormat::ReportBad report) {
  Payloads joined;
  joined.bytes.reserve(messages.size());
  for (absl::string_view rest = messages; MeasureMessage(rest) > 0; ++joined.messages) {
    const Entry entry{messages.size() - rest.size(), joined.bytes.size()};
    absl::string_view payload = TakeMessage(rest).payload;
    if (layout.is_text) absl::ConsumePrefix(&payload, kByteOrderMark);
    if (payload.size() > kLongestRecord) {
      report(entry.offset, [] {
        return absl::StrFormat("The message is longer than %d MiB.", kLongestRecord >> 20);
      });
      continue;
    }
    if (TakeHeader(layout.header, payload) == HeaderFit::kDiffers) {
      report(entry.offset, [&] {
        return absl::StrFormat(
            "The header of %s differs from the columns, but messages are read by position. Declare "
            "just those, in that order.",
            Excerpt(payload));
      });
      continue;
    }
    format.AppendPayload(payload, joined.bytes);
    const absl::string_view added = absl::string_view(joined.bytes).substr(entry.payload_offset);
    if (format.MeasureWholeRecords(added) == added.size()) {
      joined.entries.push_back(entry);
      continue;
    }
    joined.bytes.resize(entry.payload_offset);
    report(entry.offset, [&] {
      return absl::StrFormat("The message %s ends in the middle of a record.", Excerpt(payload));
    });
  }
  return joined;
}

class MessageRecords final : public Records {
 public:
  MessageRecords(const Layout& layout, Text messages, Payloads payloads,
                 std::unique_ptr<Records> records)
      : layout_(layout),
        messages_(messages),
        payloads_(std::move(payloads)),
        records_(std::move(records)) {}

  size_t size() const override { return records_->size(); }
  size_t lines() const override { return payloads_.messages; }
  std::string Remark() const override { return records_->Remark(); }

  size_t OffsetOf(uint32_t record) const override {
    return payloads_.OffsetOfMessageAt(records_->OffsetOf(record));
  }

  void Convert(size_t column, Selection records, ColumnData output,
               std::vector<uint32_t>& unread) override {
    const Layout::Origin origin = layout_.origins[column];
    if (!origin.is_attribute) return records_->Convert(origin.index, records, output, unread);
    const auto attribute_of = [this, origin](uint32_t record) {
      return AttributeOf(record, origin.index);
    };
    ConvertFields(layout_.schema[column].type, attribute_of, records, output, unread);
    if (layout_.schema[column].type != Type::kText || output.validity == nullptr) return;
    for (const uint32_t record : records) {
      if (output.As<Text>()[record].size == 0) output.SetNull(record);
    }
  }

  Flaw Judge(size_t column, uint32_t record) override {
    const Layout::Origin origin = layout_.origins[column];
    if (!origin.is_attribute) return records_->Judge(origin.index, record);
    return AttributeOf(record, origin.index).size == 0 ? Flaw::kNull : Flaw::kMalformed;
  }

  std::string Explain(size_t column, uint32_t record) override {
    const Layout::Origin origin = layout_.origins[column];
    if (!origin.is_attribute) return records_->Explain(origin.index, record);
    const Column& declared = layout_.schema[column];
    return absl::StrFormat("`%s` takes %s, not %s.", declared.name.spelling,
                           DescribeSyntax(declared.type),
                           Excerpt(AttributeOf(record, origin.index).view()));
  }

 private:
  Text AttributeOf(uint32_t record, size_t index) const {
    absl::string_view rest = messages_.view().substr(OffsetOf(record));
    const Message message = TakeMessage(rest);
    if (index >= message.attributes.size()) return {};
    return {.data = message.attributes[index].data(), .size = message.attributes[index].size()};
  }

  const Layout& layout_;
  const Text messages_;
  const Payloads payloads_;
  const std::unique_ptr<Records> records_;
};

class MessageFormat final : public InputFormat {
 public:
  MessageFormat(Layout layout, std::shared_ptr<const InputFormat> payloads)
      : layout_(std::move(layout)), payloads_(std::move(payloads)) {}

  size_t MeasureWholeRecords(absl::string_view bytes) const override {
    size_t whole = 0;
    while (const size_t size = MeasureMessage(bytes.substr(whole))) whole += size;
    return whole;
  }

  size_t MeasureFirstRecord(absl::string_view bytes) const override {
    return MeasureMessage(bytes);
  }

  absl::string_view ShowRecord(absl::string_view record) const override {
    return TakeMessage(record).payload;
  }

  size_t CountLines(absl::string_view bytes) const override {
    size_t count = 0;
    for (; MeasureMessage(bytes) > 0; ++count) bytes.remove_prefix(MeasureMessage(bytes));
    return count;
  }

  std::unique_ptr<Records> Split(Text records, uint64_t /*position*/, Arena& arena,
                                 ReportBad report) const override {
    Payloads joined = JoinPayloads(records.view(), *payloads_, layout_, report);
    const auto report_message = [&](size_t offset, absl::FunctionRef<std::string()> reason) {
      report(joined.OffsetOfMessageAt(offset), reason);
    };
    const Text bytes = arena.Copy(std::exchange(joined.bytes, {}));
    std::unique_ptr<Records> split = payloads_->Split(bytes, 0, arena, report_message);
    return std::make_unique<MessageRecords>(layout_, records, std::move(joined), std::move(split));
  }

 private:
  const Layout layout_;
  const std::shared_ptr<const InputFormat> payloads_;
};

// Takes the attributes' columns out of `expected`.
Layout DivideColumns(Expectation& expected, bool is_text) {
  Layout layout{.schema = std::exchange(expected.schema, {}), .is_text = is_text};
  const std::vector<size_t>& attributes = expected.attribute_columns;
  for (size_t column = 0; column < layout.schema.size(); ++column) {
    const size_t attribute = std::ranges::find(attributes, column) - attributes.begin();
    const bool is_attribute = attribute < attributes.size();
    layout.origins.push_back({is_attribute, is_attribute ? attribute : expected.schema.size()});
    if (!is_attribute) expected.schema.push_back(layout.schema[column]);
  }
  return layout;
}

// For a format that knows headers. They are dealt with here, so it is told that there is none.
absl::Status TakeOverHeaders(Expectation& expected, Layout& layout) {
  Options::Values values = expected.options.values();
  NES_ASSIGN_OR_RETURN(const Declaration* format,
                       ChooseFormat(Direction::kSource, values["format"], ""));
  if (std::ranges::count(format->options, "header", &OptionDeclaration::name) == 0)
    return absl::OkStatus();
  if (!expected.options.Has("header") || expected.options.GetBoolean("header"))
    layout.header = Spellings(NamesOf(expected.schema));
  values["header"] = "false";
  std::vector<OptionDeclaration> any_text;
  for (const auto& [name, value] : values) any_text.push_back({.name = name});
  NES_ASSIGN_OR_RETURN(expected.options, Options::Make(any_text, values));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Detection> DetectMessages(const InputFormatFactory& format, const Sample& sample,
                                         const Expectation& expected) {
  using enum Detection::Certainty;
  Expectation of_payloads = expected;
  Layout layout = DivideColumns(of_payloads, format.is_text);
  NES_RETURN_IF_ERROR(TakeOverHeaders(of_payloads, layout));
  NES_ASSIGN_OR_RETURN(const Detection usual, format.detect({}, of_payloads));

  Arena arena;
  const Payloads joined = JoinPayloads(sample.bytes.view(), *usual.format, layout,
                                       [](size_t /*offset*/, auto /*reason*/) {});
  // No message may end the source, so one that the format refuses is read in the usual way.
  const absl::StatusOr<Detection> found = format.detect({arena.Copy(joined.bytes)}, of_payloads);
  Detection detection = found.value_or(usual);
  const bool fits = found.ok() && !joined.bytes.empty() && found->certainty >= kFair;
  detection.certainty = fits ? kFull : kNone;
  detection.preamble = 0;
  detection.format =
      std::make_shared<MessageFormat>(std::move(layout), std::move(detection.format));
  return detection;
}

std::string ListPayloads(absl::string_view bytes) {
  std::string payloads;
  while (MeasureMessage(bytes) > 0) {
    absl::StrAppend(&payloads, absl::StripSuffix(TakeMessage(bytes).payload, "\n"), "\n");
  }
  return payloads;
}

}  // namespace nes
