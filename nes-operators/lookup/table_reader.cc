#include "nes-operators/lookup/table_reader.h"

#include "absl/strings/str_format.h"

#include "grpc/stored.pb.h"
#include "nes-common/program/doorbell.h"
#include "nes-common/status.h"
#include "nes-runtime/input/block_reader.h"
#include "nes-runtime/input/intake.h"

namespace nes {
namespace {

constexpr uint64_t kMostBytes = uint64_t{256} << 20;

// `line` is the one at which the run begins.
absl::Status AddRun(const RecordRun& run, const plan::Source& source, uint64_t& line, Arena& arena,
                    RowBuffer& table) {
  BlockReader reader(run, source, /*keeps_records=*/false, arena);
  const size_t size = reader.records().size();
  Rows rows = Rows::Of(AllocateColumnList(source.schema.size(), size, arena), arena);
  for (size_t column = 0; column < source.schema.size(); ++column) reader.Load(rows, column);
  table.Append(rows.batch, rows.selection);

  line += run.skipped_lines;
  const BlockFaults faults = reader.TakeFaults();
  const Options& options = source.connector.options;
  const bool skips = options.Has("on_error") && options.GetText("on_error") == "skip";
  for (const Faults& some : {faults.bad_records, faults.malformed_values}) {
    if (skips || some.count == 0) continue;
    return InvalidInput("Row or line %d: %s Correct it, or give the table on_error = 'skip'.",
                        line + some.first[0].line, some.first[0].reason);
  }
  line += reader.records().lines();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const TableRows>> ReadTable(
    const plan::Source& source, const ConnectorContext& context, const std::stop_token& stop,
    const std::function<void(Connection)>& show) {
  NES_ASSIGN_OR_RETURN(const std::unique_ptr<Intake> intake, OpenOwnIntake(source, context, {}));
  if (intake->is_live()) return InvalidInput("%s has no end, so it is no table.", intake->name());
  const auto doorbell = std::make_shared<Doorbell>();
  intake->Start([doorbell] { doorbell->Ring(); });

  const auto table = std::make_shared<TableRows>(source.schema);
  Arena arena = Arena::ForScratch();
  uint64_t line = 1;
  for (uint64_t bytes = 0; !stop.stop_requested();) {
    std::optional<Portion> portion = intake->Claim();
    if (!portion) {
      show(intake->connection());
      doorbell->Await(stop);
      continue;
    }
    const Arena::Scope scope(arena);
    NES_ASSIGN_OR_RETURN(const RecordRun run, portion->read(arena));
    bytes += run.records.size;
    if (bytes > kMostBytes) {
      return InvalidInput("It has more than %d MiB. Declare fewer columns, or name a view.",
                          kMostBytes >> 20);
    }
    if (run.format != nullptr) NES_RETURN_IF_ERROR(AddRun(run, source, line, arena, table->rows));
    if (portion->is_last()) return std::shared_ptr<const TableRows>(table);
  }
  return absl::CancelledError("No query needs the table any more.");
}

}  // namespace nes
