#pragma once

#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"

#include "nes-compiler/code_cache.h"
#include "nes-compiler/pipeline_plan.h"
#include "nes-operators/timed_operator.h"
#include "nes-runtime/connector_context.h"
#include "nes-runtime/dataflow/dataflow.h"
#include "nes-worker/durability/fragment_store.h"
#include "nes-worker/fragment/estate.h"

namespace nes {

class TableCaches;

// Makes planned pipelines ready to run: compiles their code, and opens their sources and operators.
// What it refers to must outlive the pipelines, except for the last four.
struct PipelineBuilder {
  CodeCache& code;
  const ConnectorContext& connectors;
  TableCaches& tables;
  OperatorContext operators;
  const Labels& inherited;  // The feeds of these sources have yet to get their bookmarks.
  const FragmentStore* store = nullptr;  // Null unless the query is durable.
  std::shared_ptr<Pacer> pacer;          // May be null.
  // For a channel, or a stage. It gets the pipeline's index too.
  absl::FunctionRef<absl::StatusOr<std::unique_ptr<Feed>>(const PipelinePlan&, size_t)> open_import;

  absl::StatusOr<std::vector<Pipeline>> Build(const std::vector<PipelinePlan>& plans) const;
};

}  // namespace nes
