#include "nes-compiler/compiler.h"

#include <atomic>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "nes-compiler/codegen/combine_code.h"
#include "nes-compiler/codegen/transform_code.h"
#include "nes-compiler/pipeline_plan.h"
#include "nes-plan/plan_text.h"

namespace nes {
namespace {

template <typename Kernel>
absl::StatusOr<Kernel> FindKernel(const MachineCode& code, const std::string& function) {
  NES_ASSIGN_OR_RETURN(void* address, code.Find(function));
  return reinterpret_cast<Kernel>(address);
}

// A transform that only picks columns needs none.
bool HasLoops(const TransformCode& code) { return !code.filters.empty() || code.projection; }

class CompiledTransform final : public Transform {
 public:
  absl::Status Compile(const Schema& input, absl::Span<const Step> steps, CodeCache& cache) {
    IrBuilder ir;
    code_ = GenerateTransform(input, steps, ir, data_);
    passed_ = std::vector<std::atomic<uint64_t>>(code_.filters.size());
    if (!HasLoops(code_)) return absl::OkStatus();
    NES_ASSIGN_OR_RETURN(machine_code_, cache.Get(ir));
    for (const TransformCode::Loop& loop : code_.filters) {
      NES_ASSIGN_OR_RETURN(filters_.emplace_back(),
                           FindKernel<TransformKernel>(*machine_code_, loop.function));
    }
    if (code_.projection) {
      NES_ASSIGN_OR_RETURN(projection_,
                           FindKernel<TransformKernel>(*machine_code_, code_.projection->function));
    }
    return absl::OkStatus();
  }

  std::vector<uint64_t> CountPassed() const override {
    std::vector<uint64_t> counts;
    counts.reserve(code_.last_loops.size());
    for (const size_t loop : code_.last_loops) counts.push_back(passed_[loop]);
    return counts;
  }

  absl::StatusOr<Batch> Apply(Rows& rows, Arena& arena) const override {
    for (size_t index = 0; index < filters_.size(); ++index) {
      for (const size_t column : code_.filters[index].reads) rows.Require(column);
      NES_RETURN_IF_ERROR(Run(filters_[index], rows, nullptr, arena));
      passed_[index].fetch_add(rows.selection.size, std::memory_order_relaxed);
    }
    // Loading a column may deselect rows, so all are loaded before any is copied.
    RequireOutputs(rows);
    const Batch output = AllocateColumnList(code_.output.size(), rows.selection.size, arena);
    for (size_t index = 0; index < code_.output.size(); ++index) {
      output.columns[index] = StartColumn(index, rows, arena);
    }
    if (projection_ != nullptr) {
      NES_RETURN_IF_ERROR(Run(projection_, rows, output.columns.data(), arena));
    }
    return output;
  }

 private:
  absl::Status Run(TransformKernel kernel, Rows& rows, const ColumnData* output,
                   Arena& arena) const {
    KernelContext context(arena);
    rows.selection.size = kernel(data_.parameters(), &context, rows.batch.columns.data(),
                                 rows.selection.rows, rows.selection.size, output);
    return data_.ToStatus(context);
  }

  void RequireOutputs(Rows& rows) const {
    for (const std::optional<size_t>& origin : code_.copies) {
      if (origin) rows.Require(*origin);
    }
    if (!code_.projection) return;
    for (const size_t column : code_.projection->reads) rows.Require(column);
  }

  // The whole column if it is a copy, else room for it.
  ColumnData StartColumn(size_t index, const Rows& rows, Arena& arena) const {
    const std::optional<size_t>& origin = code_.copies[index];
    if (!origin) return AllocateColumn(code_.output[index], rows.selection.size, arena);
    const ColumnData& input = rows.batch.columns[*origin];
    if (rows.selection.size == rows.batch.size) return input;
    return Gather(code_.output[index], input, rows.selection, arena);
  }

  KernelData data_;
  TransformCode code_;
  std::shared_ptr<const MachineCode> machine_code_;
  std::vector<TransformKernel> filters_;
  mutable std::vector<std::atomic<uint64_t>> passed_;  // For each of those.
  TransformKernel projection_ = nullptr;
};

class CompiledCombiner final : public Combiner {
 public:
  absl::Status Compile(const Aggregate& aggregate, CodeCache& cache) {
    IrBuilder ir;
    GenerateCombine(aggregate, ir, data_);
    NES_ASSIGN_OR_RETURN(machine_code_, cache.Get(ir));
    NES_ASSIGN_OR_RETURN(kernel_, FindKernel<CombineKernel>(*machine_code_, kCombineFunction));
    return absl::OkStatus();
  }

  absl::StatusOr<size_t> Combine(const ColumnData* columns, const uint64_t* hashes, size_t begin,
                                 size_t end, const GroupTableView& table) const override {
    KernelContext context(*table.texts);
    const size_t added = kernel_(data_.parameters(), &context, columns, hashes, begin, end, &table);
    NES_RETURN_IF_ERROR(data_.ToStatus(context));
    return added;
  }

 private:
  KernelData data_;
  std::shared_ptr<const MachineCode> machine_code_;
  CombineKernel kernel_ = nullptr;
};

std::string DescribeTransform(absl::string_view title, const Schema& input,
                              absl::Span<const Step> steps) {
  IrBuilder ir;
  KernelData data;
  if (!HasLoops(GenerateTransform(input, steps, ir, data))) return "";
  return absl::StrCat("// ", title, "\n", ir.Print(), "\n");
}

std::string DescribeCombiner(absl::string_view title, const Aggregate& aggregate) {
  IrBuilder ir;
  KernelData data;
  GenerateCombine(aggregate, ir, data);
  return absl::StrCat("// ", title, "\n", ir.Print(), "\n");
}

}  // namespace

absl::StatusOr<std::unique_ptr<const Transform>> CompileTransform(const Schema& input,
                                                                  absl::Span<const Step> steps,
                                                                  CodeCache& cache) {
  auto transform = std::make_unique<CompiledTransform>();
  NES_RETURN_IF_ERROR(transform->Compile(input, steps, cache));
  return transform;
}

absl::StatusOr<std::unique_ptr<const Combiner>> CompileCombiner(const Aggregate& aggregate,
                                                                CodeCache& cache) {
  auto combiner = std::make_unique<CompiledCombiner>();
  NES_RETURN_IF_ERROR(combiner->Compile(aggregate, cache));
  return combiner;
}

std::string DescribeGeneratedCode(const Plan& fragment) {
  std::string text;
  for (const PipelinePlan& pipeline : CutIntoPipelines(fragment)) {
    const std::string origin = DescribeOperator(pipeline.origin);
    const auto* source = pipeline.origin.As<plan::Source>();
    if (source != nullptr && source->event_time) {
      text +=
          DescribeTransform("Event time of: " + origin, pipeline.input, EventTimeSteps(*source));
    }
    if (const auto* aggregate = pipeline.origin.As<Aggregate>()) {
      text += DescribeCombiner("Table update of: " + origin, *aggregate);
    }
    if (pipeline.origin.As<plan::Join>() != nullptr) {
      const JoinLayout layout(pipeline.origin);
      text += DescribeTransform("Condition of: " + origin, layout.pair, PairSteps(layout));
    }
    if (const auto* match = pipeline.origin.As<plan::Match>()) {
      for (const auto& [name, flag, condition] : match->variables) {
        if (!condition) continue;
        text += DescribeTransform(absl::StrCat("Condition ", name.spelling, " of: ", origin),
                                  pipeline.input, TestSteps(*condition));
      }
    }
    text += DescribeTransform("Pipeline after: " + origin, pipeline.input, pipeline.steps);
    for (const auto& [expansion, steps] : pipeline.expansions) {
      text += DescribeTransform("Steps after: " + DescribeOperator(expansion), expansion.schema(),
                                steps);
    }
  }
  return text;
}

}  // namespace nes
