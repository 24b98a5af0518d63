#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-connectors/database/table_options.h"
#include "nes-connectors/live/ready_block.h"
#include "nes-runtime/input/source.h"
#include "nes-runtime/message.h"
#include "nes-runtime/tables/memory_table.h"
#include "nes-runtime/tables/memory_table_options.h"

namespace nes {
namespace {

// The rows as they were when it was opened.
class Snapshot final : public Source {
 public:
  Snapshot(std::string name, const MemoryTable& table, size_t block_size)
      : name_(std::move(name)), blocks_(1) {
    const auto add = [&](int64_t /*number*/, absl::string_view json) {
      if (blocks_.back().size() >= block_size) blocks_.emplace_back();
      AppendMessage(json, {}, blocks_.back());
      return true;
    };
    NES_CHECK(table.Scan(0, add).ok());
  }

  std::string name() const override { return name_; }
  bool is_live() const override { return false; }
  void Start(Wake /*wake*/) override {}
  void Drain() override { is_drained_ = true; }
  Place place() const override { return {.numbers = {claimed_}}; }

  std::optional<Block> Claim() override {
    if (is_drained_) return Block{.ending = Ending::kDrained};
    if (std::cmp_greater_equal(claimed_, blocks_.size())) return Block{.ending = Ending::kEnd};
    return BlockOf(std::move(blocks_[claimed_++]));
  }

  // The blocks would only be the same if the table has not changed since.
  absl::Status Resume(Place place) override {
    if (place.Pop() == 0) return absl::OkStatus();
    return absl::AbortedError("Reading it cannot go on from the middle. Submit the query again.");
  }

 private:
  const std::string name_;
  std::vector<std::string> blocks_;
  int64_t claimed_ = 0;
  bool is_drained_ = false;
};

// Its place is the number of the last row.
class Inserts final : public Source {
 public:
  Inserts(std::string name, std::shared_ptr<MemoryTable> table, const Options& options,
          size_t block_size)
      : name_(std::move(name)),
        table_(std::move(table)),
        has_cursor_(options.Has(kCursorColumn)),
        block_size_(block_size),
        last_(options.Has(kAfterCursor) ? options.GetInteger(kAfterCursor)
                                        : table_->last_number()) {}

  std::string name() const override { return name_; }
  bool is_live() const override { return true; }
  Place place() const override { return {.numbers = {last_}}; }
  void Drain() override { end_ = table_->last_number(); }

  void Start(Wake wake) override {
    wake_ = std::make_shared<const Wake>(std::move(wake));
    table_->Watch(wake_);
  }

  absl::Status Resume(Place place) override {
    last_ = place.Pop();
    return absl::OkStatus();
  }

  std::optional<Block> Claim() override {
    std::string messages;
    const absl::Status status = table_->Scan(last_, [&](int64_t number, absl::string_view json) {
      if (number > end_.value_or(INT64_MAX)) return false;
      const std::string cursor = absl::StrCat(last_ = number);
      const absl::string_view attribute = cursor;
      AppendMessage(json, {&attribute, has_cursor_ ? 1U : 0U}, messages);
      return messages.size() < block_size_;
    });
    if (!status.ok()) return LastBlock(status);
    if (!messages.empty()) return BlockOf(std::move(messages));
    return end_ ? std::optional(Block{.ending = Ending::kDrained}) : std::nullopt;
  }

 private:
  const std::string name_;
  const std::shared_ptr<MemoryTable> table_;
  const bool has_cursor_;
  const size_t block_size_;
  std::shared_ptr<const Wake> wake_;
  int64_t last_;
  std::optional<int64_t> end_;
};

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(std::shared_ptr<MemoryTable> table,
                       context.memory_tables->Provide(MemoryTableKey(options)));
  std::string name = absl::StrCat("the table '", options.GetText(kTableName), "'");
  if (!ReadsInserts(options))
    return std::make_unique<Snapshot>(std::move(name), *table, context.block_size);
  if (options.Has(kAfterCursor) && options.GetInteger(kAfterCursor) > table->last_number())
    return InvalidInput(
        "The table has given no such cursor. Use that of the last row, or 0 for all rows.");
  return std::make_unique<Inserts>(std::move(name), std::move(table), options, context.block_size);
}

const SourceRegistration kMemorySource(
    DeclareTableSource(kMemoryConnector, "Reads a table that its worker holds.",
                       {MemoryTableIdOption()}),
    Open,
    [](const Options& options,
       const ConnectorContext& /*context*/) -> absl::StatusOr<std::vector<SourcePart>> {
      return std::vector<SourcePart>{{.is_live = ReadsInserts(options)}};
    },
    [](const Options& /*options*/, const ConnectorContext& /*context*/) -> absl::StatusOr<Schema> {
      return InvalidInput("Declare the columns of a table in memory.");
    });

}  // namespace
}  // namespace nes
