#include "nes-runtime/output/opened_sink.h"

#include <utility>

#include "nes-common/status.h"
#include "nes-runtime/output/deferred_sink.h"

namespace nes {

void SinkEncoder::Encode(const Batch& batch, Arena& arena, std::string& bytes) const {
  if (discards_rows) {
    bytes += '\n';  // A batch that adds no bytes would not be counted.
  } else {
    format->Encode(batch, arena, bytes);
  }
}

absl::StatusOr<OpenedSink> OpenSink(const Connector& connector, const Schema& schema,
                                    ConnectorContext context, bool is_taken) {
  NES_ASSIGN_OR_RETURN(const auto* type, Registry<SinkConnector>::Get(connector.type, "sink"));
  NES_ASSIGN_OR_RETURN(const auto* format,
                       Registry<OutputFormatFactory>::Get(connector.format(), "output format"));
  std::unique_ptr<OutputFormat> encoding = format->create(connector.options, schema);
  if (type->adapt != nullptr) {
    NES_ASSIGN_OR_RETURN(encoding, type->adapt(std::move(encoding), connector.options, schema));
  }
  context.schema = schema;
  SinkOpener open = std::bind_front(type->open, connector.options, std::move(context));
  NES_ASSIGN_OR_RETURN(std::unique_ptr<Sink> sink, is_taken ? MakeDeferredSink(open) : open());
  SinkEncoder encoder{std::move(encoding), sink->discards_rows()};
  return OpenedSink{std::move(encoder), std::move(sink), std::move(open)};
}

}  // namespace nes
