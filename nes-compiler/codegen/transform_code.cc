#include "nes-compiler/codegen/transform_code.h"

#include <set>

#include "absl/strings/str_cat.h"

#include "nes-compiler/codegen/memory_access.h"
#include "nes-plan/analysis/column_references.h"
#include "nes-plan/analysis/conjunction.h"

namespace nes {
namespace {

// Beyond this many, one more loop costs more time to compile than it saves.
constexpr size_t kMostLoopsPerFilter = 8;

// One round of a TransformKernel's loop.
struct Round {
  KernelBuilder& builder;
  IrValue input;
  IrValue selection;
  IrValue output;
  IrValue index;  // In the selection.
  IrValue row;    // In the input.
  IrValue kept;   // How many rows earlier rounds have kept.
};

std::vector<Expression> SplitConditions(const Expression& condition) {
  const std::vector<Expression> parts = SplitConjunction(condition);
  return !parts.empty() && parts.size() <= kMostLoopsPerFilter ? parts : std::vector{condition};
}

class Generator {
 public:
  Generator(const Schema& input, IrBuilder& ir, KernelData& data)
      : input_(input), ir_(ir), data_(data) {
    code_.output = input;
    for (size_t index = 0; index < input.size(); ++index) code_.copies.emplace_back(index);
  }

  void Add(const Mapping& mapping) {
    mappings_.push_back(&mapping);
    std::vector<std::optional<size_t>> copies;
    code_.output.clear();
    for (const Derivation& derivation : mapping.columns) {
      code_.output.push_back(derivation.column);
      copies.push_back(derivation.copy_of ? code_.copies[*derivation.copy_of] : std::nullopt);
    }
    code_.copies = copies;
  }

  void Add(const plan::Filter& filter) {
    for (const Expression& condition : SplitConditions(filter.condition)) {
      const std::vector<size_t> wanted = ColumnsOf(condition, code_.output.size());
      code_.filters.push_back(GenerateLoop(
          absl::StrCat("filter_", code_.filters.size()), wanted,
          [&](const Round& round, const RowValues& row) { return Keep(round, condition, row); }));
    }
    code_.last_loops.push_back(code_.filters.size() - 1);
  }

  TransformCode Finish() {
    std::vector<size_t> computed;
    for (size_t index = 0; index < code_.output.size(); ++index) {
      if (!code_.copies[index]) computed.push_back(index);
    }
    if (computed.empty()) return code_;
    code_.projection =
        GenerateLoop("project", computed, [&](const Round& round, const RowValues& row) {
          for (const size_t index : computed) {
            ColumnAccess{round.output, index, code_.output[index]}.Store(round.builder, round.index,
                                                                         row[index]);
          }
          return ir_.Add(round.kept, ir_.Int64(1));
        });
    return code_;
  }

 private:
  // `body` gets the `wanted` columns as they are after the mappings so far, and returns how many
  // rows are kept.
  TransformCode::Loop GenerateLoop(
      const std::string& name, const std::vector<size_t>& wanted,
      absl::FunctionRef<IrValue(const Round&, const RowValues&)> body) {
    using enum IrType;
    TransformCode::Loop loop{.function = name};
    const auto generate = [&](const IrValues& arguments) {
      KernelBuilder builder(ir_, data_, arguments);
      return ir_.For(ir_.Int64(0), arguments[4], ir_.Int64(0), [&](IrValue index, IrValue kept) {
        const IrValue row = ir_.Load(kInt32, ElementAddress(ir_, arguments[3], index, 4));
        const Round round{.builder = builder,
                          .input = arguments[2],
                          .selection = arguments[3],
                          .output = arguments[5],
                          .index = index,
                          .row = ir_.Convert(Sign::kUnsigned, row, kInt64),
                          .kept = kept};
        return body(round, Evaluate(round, mappings_, wanted, loop.reads));
      });
    };
    ir_.Function(name, {kPointer, kPointer, kPointer, kPointer, kInt64, kPointer}, generate);
    return loop;
  }

  // The `wanted` columns after `mappings`. Sets `reads` to the input columns that they need.
  RowValues Evaluate(const Round& round, absl::Span<const Mapping* const> mappings,
                     const std::vector<size_t>& wanted, std::vector<size_t>& reads) {
    if (mappings.empty()) {
      reads = wanted;
      RowValues row(input_.size());
      for (const size_t index : wanted) {
        row[index] = ColumnAccess{round.input, index, input_[index]}.Load(round.builder, round.row);
      }
      return row;
    }
    const std::vector<Derivation>& columns = mappings.back()->columns;
    std::set<size_t> needed;
    for (const size_t index : wanted) {
      needed.insert(columns[index].reads.begin(), columns[index].reads.end());
    }
    mappings.remove_suffix(1);
    const RowValues before = Evaluate(round, mappings, {needed.begin(), needed.end()}, reads);
    RowValues row(columns.size());
    for (const size_t index : wanted) row[index] = columns[index].emit(round.builder, before);
    return row;
  }

  // Writes the row to the selection in any case, and moves past it only if it is kept.
  IrValue Keep(const Round& round, const Expression& condition, const RowValues& row) {
    KernelBuilder& builder = round.builder;
    const Value verdict = EmitExpression(builder, condition, row);
    const Value keeps = builder.And(verdict, builder.Not(builder.IsNull(verdict)));
    ir_.Store(ir_.Convert(Sign::kUnsigned, round.row, IrType::kInt32),
              ElementAddress(ir_, round.selection, round.kept, 4));
    return ir_.Add(round.kept, builder.PartsOf(builder.Convert(keeps, Type::kUInt64)).data);
  }

  const Schema& input_;
  IrBuilder& ir_;
  KernelData& data_;
  std::vector<const Mapping*> mappings_;
  TransformCode code_;
};

}  // namespace

TransformCode GenerateTransform(const Schema& input, absl::Span<const Step> steps, IrBuilder& ir,
                                KernelData& data) {
  Generator generator(input, ir, data);
  for (const Step& step : steps) std::visit([&](const auto& kind) { generator.Add(kind); }, step);
  return generator.Finish();
}

}  // namespace nes
