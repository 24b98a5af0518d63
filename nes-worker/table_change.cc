#include "nes-worker/table_change.h"

#include <future>

#include "absl/time/clock.h"

#include "nes-common/data/batch_codec.h"
#include "nes-common/status.h"
#include "nes-operators/lookup/table_caches.h"
#include "nes-plan/history.h"
#include "nes-plan/proto/expression_proto.h"
#include "nes-plan/proto/source_proto.h"
#include "nes-runtime/history/histories.h"
#include "nes-runtime/output/opened_sink.h"
#include "nes-runtime/statistics.h"
#include "nes-runtime/tables/memory_table.h"
#include "nes-runtime/tables/memory_table_options.h"

namespace nes {
namespace {

constexpr std::chrono::seconds kLongestWait(10);

absl::Status WriteOnce(Sink& sink, absl::string_view bytes, const std::stop_token& stop) {
  NES_RETURN_IF_ERROR(sink.Start("", stop));
  NES_RETURN_IF_ERROR(sink.Write(bytes, stop));
  NES_RETURN_IF_ERROR(sink.Flush(stop));
  return sink.Finish(stop);
}

absl::Status Insert(const Connector& connector, const proto::Command::ChangeTable& command,
                    ConnectorContext context, const std::stop_token& stop) {
  NES_ASSIGN_OR_RETURN(const Schema schema, FromProto(command.schema()));
  const auto state = std::make_shared<Statistics>();
  context.show = std::bind_front(&Statistics::SetSinkConnection, state);
  NES_ASSIGN_OR_RETURN(const OpenedSink opened, OpenSink(connector, schema, std::move(context)));
  Arena arena;
  std::string bytes;
  NES_RETURN_IF_ERROR(DecodeBatches(schema, command.rows(), arena, [&](const Batch& batch) {
    opened.encoder.Encode(batch, arena, bytes);
    return absl::OkStatus();
  }));

  const std::stop_source impatience;
  const std::stop_callback pass_on(stop, [&] { impatience.request_stop(); });
  std::future<absl::Status> outcome = std::async(
      std::launch::async, [&] { return WriteOnce(*opened.sink, bytes, impatience.get_token()); });
  if (outcome.wait_for(kLongestWait) != std::future_status::ready) impatience.request_stop();
  absl::Status status = outcome.get();
  if (status.ok() || !impatience.stop_requested()) return status;
  const Connection connection = state->sink_connection();
  return absl::DeadlineExceededError(
      absl::StrFormat("It has given up after %d seconds%s. Try again.", kLongestWait.count(),
                      connection.has_failed ? ", since it " + connection.description : ""));
}

}  // namespace

absl::Status ChangeTable(const proto::Command::ChangeTable& command,
                         const WorkerResources& resources, const std::stop_token& stop) {
  NES_ASSIGN_OR_RETURN(const Connector sink, FromProto(Direction::kSink, command.sink()));
  if (!command.rows().empty()) {
    NES_RETURN_IF_ERROR(Insert(sink, command, resources.connectors, stop));
  } else if (IsStream(sink)) {
    resources.connectors.histories->Erase(sink.options.GetText(kHistoryId));
  } else if (sink.options.Has(kTableName)) {
    NES_ASSIGN_OR_RETURN(const std::shared_ptr<MemoryTable> table,
                         resources.connectors.memory_tables->Provide(MemoryTableKey(sink.options)));
    table->Clear();
  }
  resources.tables.Refresh(command.name(), absl::Now() + absl::FromChrono(kLongestWait));
  return absl::OkStatus();
}

}  // namespace nes
