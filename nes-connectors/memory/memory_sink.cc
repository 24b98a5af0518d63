#include "absl/strings/str_cat.h"

#include "nes-common/ids.h"
#include "nes-common/program/doorbell.h"
#include "nes-common/status.h"
#include "nes-connectors/database/table_options.h"
#include "nes-connectors/live/waiting.h"
#include "nes-connectors/messages/message_encoder.h"
#include "nes-runtime/message.h"
#include "nes-runtime/output/sink.h"
#include "nes-runtime/tables/memory_table.h"
#include "nes-runtime/tables/memory_table_options.h"

namespace nes {
namespace {

// Its place is in the same journal as the rows, and comes after them. So only Finish waits for
// that.
class MemorySink final : public Sink {
 public:
  MemorySink(std::shared_ptr<MemoryTable> table, size_t most_rows)
      : table_(std::move(table)), most_rows_(most_rows) {}

  absl::Status Start(absl::string_view /*header*/, const std::stop_token& /*stop*/) override {
    return absl::OkStatus();
  }

  absl::Status Resume(absl::string_view /*header*/, const Place& place,
                      const std::stop_token& /*stop*/) override {
    Place rest = place;
    writer_.rows = rest.Pop();
    writer_.id = rest.Pop();
    written_ = table_->CountRowsOf(writer_.id);
    return absl::OkStatus();
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& /*stop*/) override {
    std::vector<MemoryTable::Row> rows;
    while (!bytes.empty()) {
      const Message message = TakeMessage(bytes);
      if (++writer_.rows <= written_) continue;
      MemoryTable::Row& row =
          rows.emplace_back(MemoryTable::Row{.json = std::string(message.payload)});
      for (const absl::string_view part : message.attributes)
        absl::StrAppend(&row.key, part.size(), ":", part);
    }
    return rows.empty() ? absl::OkStatus() : table_->Add(std::move(rows), most_rows_, writer_);
  }

  absl::Status Finish(const std::stop_token& stop) override {
    const auto stored = std::make_shared<Doorbell>();
    NES_RETURN_IF_ERROR(table_->Add({}, SIZE_MAX, {}, [stored] { stored->Ring(); }));
    return stored->Await(stop) ? absl::OkStatus() : Stopped();
  }

  absl::StatusOr<Place> Settle(const std::stop_token& /*stop*/) override {
    if (writer_.id == 0) writer_.id = MakeUniqueNumber();
    return Place{.numbers = {static_cast<int64_t>(writer_.id), static_cast<int64_t>(writer_.rows)}};
  }

  bool has_transactions() const override { return true; }

 private:
  const std::shared_ptr<MemoryTable> table_;
  const size_t most_rows_;
  MemoryTable::Writer writer_;
  uint64_t written_ = 0;  // Before a restart.
};

absl::StatusOr<std::unique_ptr<Sink>> Open(const Options& options,
                                           const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(std::shared_ptr<MemoryTable> table,
                       context.memory_tables->Provide(MemoryTableKey(options)));
  return std::make_unique<MemorySink>(std::move(table), options.GetInteger("max_rows"));
}

absl::StatusOr<std::unique_ptr<OutputFormat>> Adapt(std::unique_ptr<OutputFormat> format,
                                                    const Options& options, const Schema& schema) {
  NES_ASSIGN_OR_RETURN(const std::vector<size_t> columns,
                       FindListedColumns(options, kTableKey, schema));
  std::vector<AttributeWriter> key;
  key.reserve(columns.size());
  for (const size_t column : columns) key.push_back(WriteColumn(schema, column));
  return EncodeAsMessages(std::move(format), schema, std::move(key));
}

const SinkRegistration kMemorySink(
    DeclareTableSink(
        kMemoryConnector,
        "Writes to a table that its worker holds, and keeps in its data directory.",
        {MemoryTableIdOption(),
         {.name = "max_rows",
          .kind = OptionKind::kInteger,
          .least = 1,
          .default_value = "100000",
          .summary =
              "Beyond so many the oldest rows make room. With a key, a further one is an error."}}),
    Open, Adapt);

}  // namespace
}  // namespace nes
