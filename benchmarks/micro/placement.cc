// From a bound query to its fragments, over 10,000 workers: a cloud, 99 gateways, and a source on
// each of the others.
#include <string>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"

#include "nes-common/status.h"
#include "nes-optimizer/optimizer.h"
#include "nes-sql/query/query_binder.h"
#include "nes-sql/script_file.h"

namespace nes {
namespace {

constexpr int kWorkers = 10'000;
constexpr int kGateways = 99;
constexpr const char* kQuery =
    "SELECT start, sensor, AVG(celsius) FROM readings WHERE celsius > 30 GROUP BY sensor "
    "WINDOW TUMBLING(ts, SIZE 10 SEC)";

void PlaceQuery(benchmark::State& state, const char* strategy) {
  Topology topology = {{"cloud", {.tier = "cloud"}}};
  LogicalSource readings{.name = {"readings"},
                         .schema = {{.name = {"ts"}, .type = Type::kUInt64},
                                    {.name = {"sensor"}, .type = Type::kInt32},
                                    {.name = {"celsius"}, .type = Type::kFloat64}}};
  for (int number = 0; number < kWorkers - 1; ++number) {
    const std::string name = absl::StrCat("w", number);
    const bool is_gateway = number < kGateways;
    topology[name] = {
        .tier = "fog",
        .downstream = {{is_gateway ? "cloud" : absl::StrCat("w", number % kGateways)}}};
    if (is_gateway) continue;
    readings.physical_sources.push_back(
        {.connector =
             Connector::Make(Direction::kSource, "File", {{"file_path", "a"}, {"host", name}})
                 .value()});
  }
  const sql::ScriptFile script = sql::ScriptFile::Read({.text = kQuery}).value();
  const Plan query =
      sql::BindQuery(std::get<sql::Query>(script.statements()[0]), {.sources = {readings}}, {})
          .value()
          .plan;
  const Recall nothing;
  while (state.KeepRunning()) {
    NES_CHECK(Optimize(query, {.topology = topology,
                               .recall = nothing,
                               .strategy = *Registry<PlacementStrategy>::Find(strategy)})
                  .ok());
  }
}
BENCHMARK_CAPTURE(PlaceQuery, cloud, "cloud")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(PlaceQuery, fog, "fog")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(PlaceQuery, nes, "nes")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(PlaceQuery, rtr, "rtr")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(PlaceQuery, rtr_rp, "rtr-rp")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace nes
