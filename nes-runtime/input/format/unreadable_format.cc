#include "nes-runtime/input/format/unreadable_format.h"

#include <utility>

#include "nes-common/status.h"

namespace nes {
namespace {

class NoRecords final : public Records {
 public:
  size_t size() const override { return 0; }
  size_t lines() const override { return 0; }
  void Convert(size_t /*column*/, Selection /*records*/, ColumnData /*output*/,
               std::vector<uint32_t>& /*unread*/) override {}
  Flaw Judge(size_t /*column*/, uint32_t /*record*/) override { NES_UNREACHABLE(); }
  std::string Explain(size_t /*column*/, uint32_t /*record*/) override { NES_UNREACHABLE(); }
  size_t OffsetOf(uint32_t /*record*/) const override { NES_UNREACHABLE(); }
};

class UnreadableFormat final : public InputFormat {
 public:
  explicit UnreadableFormat(std::string reason) : reason_(std::move(reason)) {}

  size_t MeasureWholeRecords(absl::string_view bytes) const override { return bytes.size(); }
  size_t MeasureFirstRecord(absl::string_view bytes) const override { return bytes.size(); }
  size_t CountLines(absl::string_view /*bytes*/) const override { return 0; }

  std::unique_ptr<Records> Split(Text /*records*/, uint64_t /*position*/, Arena& /*arena*/,
                                 ReportBad report) const override {
    report(0, [&] { return reason_; });
    return std::make_unique<NoRecords>();
  }

 private:
  const std::string reason_;
};

}  // namespace

std::shared_ptr<const InputFormat> MakeUnreadableFormat(std::string reason) {
  return std::make_shared<UnreadableFormat>(std::move(reason));
}

}  // namespace nes
