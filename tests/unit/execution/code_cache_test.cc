#include "nes-compiler/code_cache.h"

#include <numeric>

#include "gmock/gmock.h"

#include "nes-compiler/compiler.h"
#include "nes-compiler/pipeline_plan.h"
#include "tests/unit/planning.h"

namespace nes {
namespace {

// Which of the numbers 0 to 4 pass the compiled condition.
std::vector<int64_t> Passing(const std::string& condition, CodeCache& cache) {
  const PipelinePlan pipeline = CutIntoPipelines(test::PlanFragments(
      "CREATE LOGICAL SOURCE s(n INT64 NOT NULL);"
      "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'a'); SELECT n FROM s WHERE " +
      condition)[0])[0];
  const auto transform = CompileTransform(pipeline.input, pipeline.steps, cache).value();
  Arena arena;
  const Batch input = AllocateBatch(pipeline.input, 5, arena);
  std::iota(input.columns[0].As<int64_t>(), input.columns[0].As<int64_t>() + input.size, 0);
  Rows rows = Rows::Of(input, arena);
  const Batch output = transform->Apply(rows, arena).value();
  return {output.columns[0].As<int64_t>(), output.columns[0].As<int64_t>() + output.size};
}

TEST(CodeCache, SharesCodeBetweenLiteralsButNotBetweenShapes) {
  CodeCache cache;
  EXPECT_THAT(Passing("n > 2", cache), testing::ElementsAre(3, 4));
  EXPECT_THAT(Passing("n > 3", cache), testing::ElementsAre(4));
  EXPECT_EQ(cache.misses(), 1);
  EXPECT_THAT(Passing("n < 2", cache), testing::ElementsAre(0, 1));
  EXPECT_EQ(cache.misses(), 2);
}

}  // namespace
}  // namespace nes
