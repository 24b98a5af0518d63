#include "nes-runtime/output/opened_sink.h"

#include <utility>

#include "nes-common/status.h"

namespace nes {

void SinkEncoder::Encode(const Batch& batch, Arena& arena, std::string& bytes) const {
  if (discards_rows) {
    bytes += '\n';  // A batch that adds no bytes would not be counted.
  } else {
    format->Encode(batch, arena, bytes);
  }
}

absl::StatusOr<OpenedSink> OpenSink(const Connector& connector, const Schema& schema,
                                    const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(const auto* type, Registry<SinkConnector>::Get(connector.type, "sink"));
  NES_ASSIGN_OR_RETURN(const auto* format,
                       Registry<OutputFormatFactory>::Get(connector.format(), "output format"));
  NES_ASSIGN_OR_RETURN(std::unique_ptr<Sink> sink, type->open(connector.options, context));
  SinkEncoder encoder{format->create(connector.options, schema), sink->discards_rows()};
  return OpenedSink{std::move(encoder), std::move(sink)};
}

}  // namespace nes
