// How a stream's history holds its rows: each record is a message with one encoded batch, so every
// value comes back exactly as it was.
#include <algorithm>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "nes-common/data/batch_codec.h"
#include "nes-common/status.h"
#include "nes-plan/history.h"
#include "nes-runtime/input/format/input_format.h"
#include "nes-runtime/message.h"
#include "nes-runtime/output/output_format.h"

namespace nes {
namespace {

class BatchOutput final : public OutputFormat {
 public:
  explicit BatchOutput(Schema schema) : schema_(std::move(schema)) {}

  std::string Header() const override { return ""; }

  void Encode(const Batch& batch, Arena& /*arena*/, std::string& output) const override {
    std::string encoded;
    EncodeBatch(schema_, batch, encoded);
    AppendMessage(encoded, {}, output);
  }

 private:
  const Schema schema_;
};

class DecodedBatches final : public Records {
 public:
  explicit DecodedBatches(const Schema& schema) : schema_(schema) {}

  void Add(const Batch& batch, size_t offset) {
    parts_.push_back({batch, size_, offset});
    size_ += batch.size;
  }

  size_t size() const override { return size_; }
  size_t lines() const override { return size_; }

  size_t OffsetOf(uint32_t record) const override {
    return std::prev(std::ranges::upper_bound(parts_, record, {}, &Part::first))->offset;
  }

  // Copying all is quicker than picking.
  void Convert(size_t column, Selection /*records*/, ColumnData output,
               std::vector<uint32_t>& /*unread*/) override {
    const size_t width = WidthOf(schema_[column].type);
    for (const auto& [batch, first, offset] : parts_) {
      const ColumnData data = batch.columns[column];
      std::memcpy(output.As<char>() + (first * width), data.values, batch.size * width);
      if (!HasNulls(data, batch.size)) continue;
      for (size_t row = 0; row < batch.size; ++row) {
        if (data.IsNull(row)) output.SetNull(first + row);
      }
    }
  }

  Flaw Judge(size_t /*column*/, uint32_t /*record*/) override { NES_UNREACHABLE(); }
  std::string Explain(size_t /*column*/, uint32_t /*record*/) override { NES_UNREACHABLE(); }

 private:
  struct Part {
    Batch batch;
    size_t first = 0;  // Among all rows.
    size_t offset = 0;
  };

  const Schema& schema_;
  std::vector<Part> parts_;
  size_t size_ = 0;
};

class BatchInput final : public InputFormat {
 public:
  explicit BatchInput(Schema schema) : schema_(std::move(schema)) {}

  // Its source gives only whole ones.
  size_t MeasureWholeRecords(absl::string_view bytes) const override { return bytes.size(); }

  size_t MeasureFirstRecord(absl::string_view bytes) const override {
    return MeasureMessage(bytes);
  }

  size_t CountLines(absl::string_view bytes) const override {
    size_t count = 0;
    while (!bytes.empty()) {
      uint32_t rows = 0;
      TakeMessage(bytes).payload.copy(reinterpret_cast<char*>(&rows), sizeof(rows));
      count += rows;
    }
    return count;
  }

  std::unique_ptr<Records> Split(Text records, uint64_t /*position*/, Arena& arena,
                                 ReportBad report) const override {
    auto batches = std::make_unique<DecodedBatches>(schema_);
    for (absl::string_view rest = records.view(); !rest.empty();) {
      const size_t offset = records.size - rest.size();
      const absl::StatusOr<Batch> batch = DecodeBatch(schema_, TakeMessage(rest).payload, arena);
      if (batch.ok()) {
        batches->Add(*batch, offset);
      } else {
        report(offset, [] { return "These rows do not have the stream's columns."; });
      }
    }
    return batches;
  }

 private:
  const Schema schema_;
};

absl::StatusOr<Detection> Detect(const Sample& /*sample*/, const Expectation& expected) {
  return Detection{.format = std::make_shared<BatchInput>(expected.schema)};
}

absl::StatusOr<Inference> Infer(const Sample& /*sample*/, const Options& /*options*/) {
  return InvalidInput("Only a stream's definition has its columns.");
}

const InputFormatRegistration kBatchInput({.name = kHistoryFormat, .is_internal = true},
                                          {.detect = Detect, .infer = Infer, .is_text = false});

const OutputFormatRegistration kBatchOutput({.name = kHistoryFormat, .is_internal = true},
                                            [](const Options& /*options*/, const Schema& schema)
                                                -> std::unique_ptr<OutputFormat> {
                                              return std::make_unique<BatchOutput>(schema);
                                            });

}  // namespace
}  // namespace nes
