#include "nebuli/output/result_printer.h"

#include <unistd.h>

#include <functional>
#include <future>
#include <memory>
#include <utility>
#include <vector>

#include "nebuli/feedback/messages.h"
#include "nebuli/output/spooled_output.h"
#include "nebuli/output/text_table.h"
#include "nes-common/conversion/printing/print_value.h"
#include "nes-common/data/batch_codec.h"
#include "nes-plan/proto/expression_proto.h"
#include "nes-runtime/output/output_format.h"

namespace nes {
namespace {

class Layout {
 public:
  virtual ~Layout() = default;

  virtual std::string Begin() = 0;
  virtual std::string Render(const Batch& batch) = 0;
  virtual std::string End() = 0;
};

class CsvLayout final : public Layout {
 public:
  explicit CsvLayout(const Schema& schema) {
    const absl::StatusOr<Connector> defaults = Connector::Make(Direction::kSink, "Print", {});
    NES_CHECK(defaults.ok());
    format_ = Registry<OutputFormatFactory>::Find("CSV")->create(defaults->options, schema);
  }

  std::string Begin() override { return format_->Header(); }

  std::string Render(const Batch& batch) override {
    std::string text;
    format_->Encode(batch, arena_, text);
    return text;
  }

  std::string End() override { return ""; }

 private:
  std::unique_ptr<OutputFormat> format_;
  Arena arena_;
};

std::vector<TextTable::Heading> HeadingsOf(const Schema& schema) {
  std::vector<TextTable::Heading> headings;
  for (const Column& column : schema) {
    headings.push_back({.title = column.name.spelling, .aligns_right = IsNumber(column.type)});
  }
  return headings;
}

// The headings wait for the first rows, which tell how wide the columns are.
class TableLayout final : public Layout {
 public:
  explicit TableLayout(const Schema& schema)
      : types_(TypesOf(schema)), table_(HeadingsOf(schema)) {}

  std::string Begin() override { return ""; }

  std::string Render(const Batch& batch) override {
    std::vector<TextTable::Row> rows(batch.size, TextTable::Row(types_.size()));
    for (size_t index = 0; index < types_.size(); ++index) {
      const ValuePrinter print = PrinterFor(types_[index]);
      for (size_t row = 0; row < batch.size; ++row) {
        if (batch.columns[index].IsNull(row)) {
          rows[row][index] = "NULL";
        } else {
          print(batch.columns[index], row, rows[row][index]);
        }
      }
    }
    return table_.Render(rows);
  }

  std::string End() override { return table_.Render({}); }

 private:
  std::vector<Type> types_;
  TextTable table_;
};

class ResultPrinter {
 public:
  using Write = std::function<absl::Status(const std::string&)>;

  ResultPrinter(Write write, bool as_table) : write_(std::move(write)), as_table_(as_table) {}

  absl::Status Print(const proto::Results& results) {
    if (layout_ == nullptr) NES_RETURN_IF_ERROR(Begin(results.schema()));
    if (results.missed_rows() > 0) {
      Tell(absl::StrFormat("warning: %s not shown, because they came too fast.",
                           CountOf(results.missed_rows(), "row")));
    }
    std::string text;
    NES_RETURN_IF_ERROR(DecodeBatches(schema_, results.batches(), arena_, [&](const Batch& batch) {
      text += layout_->Render(batch);
      return absl::OkStatus();
    }));
    return write_(text);
  }

  absl::Status End() { return write_(layout_ == nullptr ? "" : layout_->End()); }

 private:
  absl::Status Begin(const proto::Schema& schema) {
    NES_ASSIGN_OR_RETURN(schema_, FromProto(schema));
    if (schema_.empty()) return absl::DataLossError("The results have no columns.");
    if (as_table_) {
      layout_ = std::make_unique<TableLayout>(schema_);
    } else {
      layout_ = std::make_unique<CsvLayout>(schema_);
    }
    return write_(layout_->Begin());
  }

  Write write_;
  bool as_table_;
  Schema schema_;
  std::unique_ptr<Layout> layout_;
  Arena arena_;
};

absl::Status Print(const Client& client, const std::string& query, SpooledOutput& output,
                   const std::stop_token& mute) {
  ResultPrinter printer([&](const std::string& text) { return output.Write(text); },
                        isatty(STDOUT_FILENO) != 0);
  NES_RETURN_IF_ERROR(client.Tail(query, [&](const proto::Results& results) {
    return mute.stop_requested() ? absl::OkStatus() : printer.Print(results);
  }));
  return printer.End();
}

}  // namespace

absl::StatusOr<std::string> TabulateResults(const Client& client, const std::string& query) {
  std::string table;
  const auto append = [&](const std::string& text) {
    table += text;
    return absl::OkStatus();
  };
  ResultPrinter printer(append, /*as_table=*/true);
  NES_RETURN_IF_ERROR(client.Tail(query, std::bind_front(&ResultPrinter::Print, &printer)));
  NES_RETURN_IF_ERROR(printer.End());
  return table;
}

// All queries are read at once. One that waited for its turn would hold back its sources, and with
// them perhaps the input of the query being printed.
absl::Status PrintResults(const Client& client, const std::vector<Result>& results,
                          const std::stop_token& mute) {
  std::vector<SpooledOutput> outputs(results.size());
  if (!outputs.empty()) NES_RETURN_IF_ERROR(outputs[0].TakeTurn());  // It never needs a file.
  std::vector<std::future<absl::Status>> readers(results.size());
  for (size_t index = 0; index < results.size(); ++index) {
    if (results[index].query.empty()) continue;
    readers[index] = std::async(std::launch::async, [&, index] {
      return Print(client, results[index].query, outputs[index], mute);
    });
  }
  absl::Status status;
  for (size_t index = 0; index < results.size(); ++index) {
    status.Update(outputs[index].TakeTurn());
    status.Update(readers[index].valid() ? readers[index].get()
                                         : outputs[index].Write(results[index].text));
  }
  return absl::IsAborted(status) ? absl::OkStatus() : status;
}

}  // namespace nes
