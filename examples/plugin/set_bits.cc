// An operator: FROM SET_BITS(relation, word) gives a row for each flag that a status word has set.
#include <bit>

#include "nes-plugin/plugin.h"

namespace nes {
namespace {

constexpr size_t kBits = 16;
const Schema kResults = {{.name = {"bit"}, .type = Type::kInt32}};

class SetBits final : public RowOperator {
 public:
  absl::StatusOr<MadeRows> Apply(const Batch& arguments, Arena& arena) const override {
    const ColumnData& words = arguments.columns[0];
    const size_t most = kBits * arguments.size;
    MadeRows made{.results = AllocateBatch(kResults, most, arena),
                  .origins = {.rows = arena.Allocate<uint32_t>(most)}};
    for (uint32_t row = 0; row < arguments.size; ++row) {
      for (uint32_t left = words.IsNull(row) ? 0 : words.As<uint16_t>()[row]; left != 0;
           left &= left - 1) {
        made.results.columns[0].As<int32_t>()[made.origins.size] = std::countr_zero(left);
        made.origins.rows[made.origins.size++] = row;
      }
    }
    return made;
  }
};

const OperatorRegistration kSetBits(
    {.name = "SET_BITS",
     .summary = "A row for each bit that is set, with its number.",
     .parameters = {{.name = {"word"}, .type = Type::kUInt16, .nullable = true}},
     .results = kResults},
    [](const Options& /*options*/) -> absl::StatusOr<std::unique_ptr<RowOperator>> {
      return std::make_unique<SetBits>();
    });

}  // namespace
}  // namespace nes
