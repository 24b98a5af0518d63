// A format: each record has a 16-bit register for each column, high byte first.
#include "nes-plugin/plugin.h"

namespace nes {
namespace {

class RegisterRecords final : public Records {
 public:
  RegisterRecords(absl::string_view bytes, size_t width) : bytes_(bytes), width_(width) {}

  size_t size() const override { return bytes_.size() / width_; }
  size_t lines() const override { return size(); }
  size_t OffsetOf(uint32_t record) const override { return record * width_; }

  void Convert(size_t column, Selection records, ColumnData output,
               std::vector<uint32_t>& /*unread*/) override {
    for (const uint32_t record : records) {
      const absl::string_view field = bytes_.substr(OffsetOf(record) + (2 * column));
      output.As<uint16_t>()[record] =
          (static_cast<uint8_t>(field[0]) << 8) | static_cast<uint8_t>(field[1]);
    }
  }

  // Any two bytes are a value, so none is left unread.
  Flaw Judge(size_t /*column*/, uint32_t /*record*/) override { NES_UNREACHABLE(); }
  std::string Explain(size_t /*column*/, uint32_t /*record*/) override { NES_UNREACHABLE(); }

 private:
  const absl::string_view bytes_;
  const size_t width_;
};

class RegistersFormat final : public InputFormat {
 public:
  explicit RegistersFormat(size_t columns) : width_(2 * columns) {}

  size_t MeasureWholeRecords(absl::string_view bytes) const override {
    return CountLines(bytes) * width_;
  }
  size_t MeasureFirstRecord(absl::string_view bytes) const override {
    return std::min(width_, bytes.size());
  }
  size_t CountLines(absl::string_view bytes) const override { return bytes.size() / width_; }

  std::unique_ptr<Records> Split(Text records, uint64_t /*position*/, Arena& /*arena*/,
                                 ReportBad report) const override {
    const size_t whole = MeasureWholeRecords(records.view());
    if (whole < records.size) report(whole, [] { return "It lacks a register for some column."; });
    return std::make_unique<RegisterRecords>(records.view(), width_);
  }

 private:
  const size_t width_;
};

absl::Status CheckColumns(const Options& /*options*/, const Schema& schema) {
  const auto fits = [](const Column& column) {
    return column.type == Type::kUInt16 || column.type == Type::kInt16;
  };
  return std::ranges::all_of(schema, fits)
             ? absl::OkStatus()
             : InvalidInput("Declare each register as UINT16 or INT16.");
}

absl::StatusOr<Detection> Detect(const Sample& /*sample*/, const Expectation& expected) {
  return Detection{.format = std::make_shared<RegistersFormat>(expected.schema.size())};
}

absl::StatusOr<Inference> Infer(const Sample& /*sample*/, const Options& /*options*/) {
  return InvalidInput("Registers have no names. Declare a column for each.");
}

const InputFormatRegistration kRegisters({.name = "Registers",
                                          .summary = "A 16-bit register for each column.",
                                          .check_columns = CheckColumns},
                                         {.detect = Detect, .infer = Infer, .is_text = false});

}  // namespace
}  // namespace nes
