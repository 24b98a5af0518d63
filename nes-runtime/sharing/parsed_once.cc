#include "nes-runtime/sharing/parsed_once.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace nes {
namespace {

struct Parse {
  struct BadRecord {
    size_t offset;
    std::string reason;
  };

  struct Conversion {
    ColumnData data;
    std::vector<uint32_t> unread;
  };

  const std::shared_ptr<const Schema> schema;
  std::mutex mutex;
  Arena arena;
  std::unique_ptr<Records> records;
  std::vector<BadRecord> bad_records;
  std::vector<Conversion> conversions;  // By column.

  // The result does not change any more.
  const Conversion& Convert(size_t column) {
    const std::scoped_lock lock(mutex);
    Conversion& conversion = conversions[column];
    if (conversion.data.values != nullptr) return conversion;
    conversion.data = AllocateColumn((*schema)[column], records->size(), arena);
    records->Convert(column, SelectAll(records->size(), arena), conversion.data, conversion.unread);
    return conversion;
  }
};

class SharedRecords final : public Records {
 public:
  explicit SharedRecords(Parse& parse) : parse_(parse) {}

  size_t size() const override { return Locked(&Records::size); }
  size_t lines() const override { return Locked(&Records::lines); }
  size_t OffsetOf(uint32_t record) const override { return Locked(&Records::OffsetOf, record); }
  std::string Remark() const override { return Locked(&Records::Remark); }

  Flaw Judge(size_t column, uint32_t record) override {
    return Locked(&Records::Judge, column, record);
  }

  std::string Explain(size_t column, uint32_t record) override {
    return Locked(&Records::Explain, column, record);
  }

  void Convert(size_t column, Selection records, ColumnData output,
               std::vector<uint32_t>& unread) override {
    const auto& [data, all_unread] = parse_.Convert(column);
    const size_t rows = size();
    std::memcpy(output.values, data.values, rows * WidthOf((*parse_.schema)[column].type));
    if (data.validity != nullptr) std::memcpy(output.validity, data.validity, ValidityBytes(rows));
    std::ranges::set_intersection(all_unread, records, std::back_inserter(unread));
  }

 private:
  template <typename Method, typename... Arguments>
  std::invoke_result_t<Method, Records&, Arguments...> Locked(Method method,
                                                              Arguments... arguments) const {
    const std::scoped_lock lock(parse_.mutex);
    return std::invoke(method, *parse_.records, arguments...);
  }

  Parse& parse_;
};

class ParsedOnce final : public InputFormat {
 public:
  ParsedOnce(std::shared_ptr<const InputFormat> format, std::shared_ptr<const Schema> schema)
      : format_(std::move(format)), parse_{.schema = std::move(schema)} {}

  size_t MeasureWholeRecords(absl::string_view bytes) const override {
    return format_->MeasureWholeRecords(bytes);
  }

  size_t MeasureFirstRecord(absl::string_view bytes) const override {
    return format_->MeasureFirstRecord(bytes);
  }

  absl::string_view ShowRecord(absl::string_view record) const override {
    return format_->ShowRecord(record);
  }

  size_t CountLines(absl::string_view bytes) const override { return format_->CountLines(bytes); }

  std::unique_ptr<Records> Split(Text records, uint64_t position, Arena& /*arena*/,
                                 ReportBad report) const override {
    const std::scoped_lock lock(parse_.mutex);
    if (parse_.records == nullptr) {
      const auto keep = [&](size_t offset, absl::FunctionRef<std::string()> reason) {
        parse_.bad_records.push_back({offset, reason()});
      };
      parse_.records = format_->Split(records, position, parse_.arena, keep);
      parse_.conversions.resize(parse_.schema->size());
    }
    for (const Parse::BadRecord& bad : parse_.bad_records) {
      report(bad.offset, [&] { return bad.reason; });
    }
    return std::make_unique<SharedRecords>(parse_);
  }

 private:
  const std::shared_ptr<const InputFormat> format_;
  mutable Parse parse_;
};

}  // namespace

std::unique_ptr<const InputFormat> ParseOnce(std::shared_ptr<const InputFormat> format,
                                             std::shared_ptr<const Schema> schema) {
  return std::make_unique<ParsedOnce>(std::move(format), std::move(schema));
}

}  // namespace nes
