#include <functional>
#include <memory>
#include <random>
#include <utility>
#include <vector>

#include "nes-common/data/arena.h"
#include "nes-connectors/generator/rate.h"
#include "nes-connectors/generator/value_generator.h"
#include "nes-connectors/live/paced_input.h"
#include "nes-connectors/text/values/field_converter.h"
#include "nes-runtime/input/source.h"

namespace nes {
namespace {

using Generators = std::vector<std::unique_ptr<ValueGenerator>>;

// How many finished sequences end the source.
size_t CountToStopAt(const Options& options, const Generators& generators) {
  const std::string& rule = options.GetText("stop_generator_when_sequence_finishes");
  const size_t sequences = std::ranges::count_if(generators, &ValueGenerator::can_finish);
  if (rule == "none" || sequences == 0) return SIZE_MAX;
  return rule == "one" ? 1 : sequences;
}

class GeneratedRows final : public RowSupply {
 public:
  GeneratedRows(const Options& options, Generators generators)
      : generators_(std::move(generators)),
        stop_at_(CountToStopAt(options, generators_)),
        random_(options.Has("seed") ? options.GetCount("seed") : std::random_device()()) {}

  absl::StatusOr<Ending> AppendRow(std::string& bytes) override {
    size_t finished = 0;
    for (const std::unique_ptr<ValueGenerator>& generator : generators_) {
      generator->Append(random_, bytes);
      bytes += ',';
      if (generator->is_finished()) ++finished;
    }
    bytes.back() = '\n';
    return finished >= stop_at_ ? Ending::kEnd : Ending::kMore;
  }

 private:
  Generators generators_;
  size_t stop_at_;
  Random random_;
};

absl::Status CheckSchema(absl::string_view text) { return ParseGeneratorSchema(text).status(); }

absl::Status CheckOptions(const Options& options) { return Rate::Of(options).status(); }

absl::Status CheckColumns(const Options& options, const Schema& schema) {
  NES_ASSIGN_OR_RETURN(const Generators generators,
                       ParseGeneratorSchema(options.GetText("generator_schema")));
  if (generators.size() != schema.size()) {
    return InvalidInput(
        "generator_schema fills %s, but the source has %d: %s. Give one entry for each.",
        CountOf(generators.size(), "column"), schema.size(), ListNames(schema));
  }
  const FieldConverter converter({.options = options, .schema = schema},
                                 std::vector(schema.size(), Spelling{.decimal_mark = '.'}));
  Arena arena;
  for (size_t index = 0; index < schema.size(); ++index) {
    for (const std::string& sample : generators[index]->Samples()) {
      const Text field = arena.Copy(sample);
      if (converter.Accepts(index, field, arena)) continue;
      return InvalidInput("Entry %d of generator_schema does not fit its column: %s", index + 1,
                          converter.Explain(index, field, /*is_quoted=*/false));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(Generators generators,
                       ParseGeneratorSchema(options.GetText("generator_schema")));
  for (const std::unique_ptr<ValueGenerator>& generator : generators) {
    NES_RETURN_IF_ERROR(generator->Open(context.files));
  }
  NES_ASSIGN_OR_RETURN(const Rate rate, Rate::Of(options));
  const int64_t runtime = options.GetInteger("max_runtime_ms");
  const Pace pace{
      .rows_by = std::bind_front(&Rate::RowsBy, rate),
      .tick = absl::Milliseconds(std::max<int64_t>(options.GetInteger("flush_interval_ms"), 1)),
      .runtime = runtime < 0 ? absl::InfiniteDuration() : absl::Milliseconds(runtime)};
  auto rows = std::make_unique<GeneratedRows>(options, std::move(generators));
  return MakeLiveSource("Generator", PaceRows(std::move(rows), pace, context.io), context);
}

// Each query gets the rows from the first on, so they are not shared.
absl::StatusOr<std::vector<SourcePart>> List(const Options& /*options*/,
                                             const ConnectorContext& /*context*/) {
  return std::vector{SourcePart{.is_live = true}};
}

const SourceRegistration kGeneratorSource(
    {
        .name = "Generator",
        .summary = "Makes up rows at a given rate.",
        .options =
            {{.name = "generator_schema",
              .required = true,
              .summary = "An entry for each column, with commas between them: `SEQUENCE type start "
                         "end step`, `NORMAL_DISTRIBUTION type mean stddev`, `WORDLIST path` or "
                         "`RANDOMSTR min max`.",
              .check = CheckSchema},
             {.name = "stop_generator_when_sequence_finishes",
              .kind = OptionKind::kChoice,
              .choices = {"all", "one", "none"},
              .default_value = "all",
              .summary = "How many of the sequences must reach their end for the source to end."},
             {.name = "max_runtime_ms",
              .kind = OptionKind::kInteger,
              .least = -1,
              .most = INT64_MAX,
              .default_value = "-1",
              .summary = "End after this many milliseconds; -1 for no limit."},
             {.name = "seed",
              .kind = OptionKind::kCount,
              .summary = "Makes the random values the same in every run. Default: they differ."},
             {.name = "generator_rate_type",
              .kind = OptionKind::kChoice,
              .choices = {"fixed", "sinus"},
              .default_value = "fixed",
              .summary = "Whether the rate is steady or swings."},
             {.name = "generator_rate_config",
              .default_value = "emit_rate 1000",
              .summary = "`emit_rate R` for R rows a second, or with sinus `amplitude A, frequency "
                         "F` for A·(1 + sin Ft)/2."},
             {.name = "flush_interval_ms",
              .kind = OptionKind::kInteger,
              .default_value = "10",
              .summary = "How often the rows that are due are sent on."}},
        .is_always_live = true,
        // It writes its rows as plain CSV, and a bad record can only be a mistake in the script.
        .fixed_options = {{"format", "CSV"},
                          {"header", "false"},
                          {"field_delimiter", ","},
                          {"tuple_delimiter", "\n"},
                          {"allow_commas_in_strings", "true"},
                          {"encoding", "utf-8"},
                          {"comment_prefix", "none"},
                          {"decimal_mark", "."},
                          {"on_error", "fail"}},
        .check_options = CheckOptions,
        .check_columns = CheckColumns,
    },
    Open, List);

}  // namespace
}  // namespace nes
