#include "nes-coordinator/api/result_events.h"

#include <vector>

#include "absl/strings/escaping.h"
#include "absl/time/clock.h"

#include "nes-common/conversion/printing/json_printer.h"
#include "nes-common/conversion/utf8.h"
#include "nes-common/data/batch_codec.h"
#include "nes-common/json/compose.h"
#include "nes-coordinator/api/json_forms.h"
#include "nes-plan/proto/expression_proto.h"

namespace nes {
namespace {

// The results close a moment before the query has its final state.
constexpr absl::Duration kEndingTime = absl::Seconds(5);

bool IsUtf8(absl::string_view text) {
  while (!text.empty()) {
    const size_t length = CharacterLength(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string DescribeColumn(const Column& column) {
  return json::Object({{"name", json::String(column.name.spelling)},
                       {"type", json::String(NameOf(column.type))},
                       {"nullable", json::Boolean(column.nullable)}});
}

class EventWriter {
 public:
  explicit EventWriter(EventStream& stream) : stream_(stream) {}

  absl::Status Write(const proto::Results& results) {
    if (results.has_schema()) NES_RETURN_IF_ERROR(WriteColumns(results.schema()));
    if (results.missed_rows() > 0)
      NES_RETURN_IF_ERROR(Send("missed", "count", json::Count(results.missed_rows())));
    return DecodeBatches(schema_, results.batches(), arena_, [&](const Batch& batch) {
      return batch.size == 0 ? absl::OkStatus() : Send("rows", "rows", PrintRows(batch));
    });
  }

  // Cancelled if the client has gone.
  absl::Status Send(const char* type, const char* member, std::string value) {
    const bool is_sent =
        stream_.Send(json::Object({{"type", json::String(type)}, {member, std::move(value)}}));
    return is_sent ? absl::OkStatus() : absl::CancelledError();
  }

 private:
  absl::Status WriteColumns(const proto::Schema& schema) {
    NES_ASSIGN_OR_RETURN(schema_, FromProto(schema));
    UniqueNames names;
    for (Column& column : schema_) {
      column.name = names.Claim(column.name);
      keys_.push_back((keys_.empty() ? "" : ",") + json::String(column.name.spelling) + ":");
      printers_.emplace_back(column.type);
    }
    return Send("columns", "columns", json::Array(schema_, DescribeColumn));
  }

  std::string PrintRows(const Batch& batch) const {
    std::string text = "[";
    for (size_t row = 0; row < batch.size; ++row) {
      text += row == 0 ? "{" : ",{";
      for (size_t column = 0; column < schema_.size(); ++column) {
        text += keys_[column];
        AppendValue(batch, column, row, text);
      }
      text += '}';
    }
    text += ']';
    return text;
  }

  void AppendValue(const Batch& batch, size_t column, size_t row, std::string& text) const {
    const ColumnData& data = batch.columns[column];
    if (data.IsNull(row) || schema_[column].type == Type::kNull) {
      text += json::kNull;
    } else if (schema_[column].type == Type::kText && !IsUtf8(data.As<Text>()[row].view())) {
      text +=
          json::Object({{"base64", json::String(absl::Base64Escape(data.As<Text>()[row].view()))}});
    } else {
      printers_[column].Append(data, row, text);
    }
  }

  EventStream& stream_;
  Schema schema_;
  std::vector<std::string> keys_;
  std::vector<JsonPrinter> printers_;
  Arena arena_;
};

}  // namespace

void StreamResults(Query& query, ResultHub::Claim claim, EventStream& stream) {
  EventWriter writer(stream);
  absl::Status status;
  const auto write = [&](const proto::Results& results) {
    status = writer.Write(results);
    return status.ok();
  };
  const auto has_left = [&] {
    if (stream.HasLeft()) status = absl::CancelledError();
    return !status.ok();
  };
  const auto cancel = [&] {
    query.Cancel();
  };
  query.results().Read(
      {.claim = claim, .write = write, .has_left = has_left, .on_owner_left = cancel});
  if (absl::IsCancelled(status)) return;
  if (status.ok()) query.AwaitEnd(absl::Now() + kEndingTime);
  proto::QueryStatus ended = query.Status();
  if (!status.ok()) ended.set_error(std::string(status.message()));
  writer.Send("end", "query", ToJson(ended)).IgnoreError();
}

}  // namespace nes
