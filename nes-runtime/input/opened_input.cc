#include "nes-runtime/input/opened_input.h"

#include <utility>

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-runtime/input/sampling/sampled_source.h"
#include "nes-runtime/input/sampling/source_shelf.h"
#include "nes-runtime/input/time/replay.h"

namespace nes {

absl::StatusOr<OpenedInput> OpenInput(const plan::Source& source, const ConnectorContext& context) {
  const Connector& connector = source.connector;
  NES_RETURN_IF_ERROR(connector.CheckColumns(source.schema));
  std::unique_ptr<Source> opened;
  if (context.shelf != nullptr) opened = context.shelf->Take(connector);
  if (opened == nullptr) {
    ConnectorContext own = context;
    own.schema = source.schema;
    NES_ASSIGN_OR_RETURN(opened, OpenSource(connector, own));
  }
  const std::string name = opened->name();
  const bool is_paced = IsPaced(connector.options);
  if (source.must_end && (opened->is_live() || is_paced))
    return plan::WouldWaitForEver(Excerpt(name));

  NES_ASSIGN_OR_RETURN(Expectation expected, Expect(connector, source.schema, source.is_inferred));
  if (opened->is_live() || expected.framing == Framing::kMessages) {
    if (!is_paced) return OpenedInput{std::move(opened), RecordStream(std::move(expected))};
    return InvalidInput(
        "'%s' is live, so its writer sets the pace. Leave out rows_per_second and replay_speed.",
        name);
  }
  NES_ASSIGN_OR_RETURN(const auto sampled, SampleFiniteSource(connector, context));
  absl::StatusOr<Interpretation> interpretation = Interpret(sampled->start(), expected);
  NES_RETURN_IF_ERROR(WithContext(interpretation.status(), name));
  if (is_paced) return Replay(std::move(opened), *std::move(interpretation), expected, context.io);
  return OpenedInput{std::move(opened), RecordStream(*std::move(interpretation))};
}

}  // namespace nes
