#include <optional>
#include <string>

#include "nes-common/conversion/parse_timestamp.h"
#include "nes-common/conversion/printing/print_value.h"
#include "nes-common/data/arena.h"
#include "nes-common/status.h"
#include "nes-connectors/text/spelling.h"
#include "nes-connectors/text/values/timestamp_reader.h"
#include "tests/fuzz/reading.h"
#include "tests/fuzz/targets.h"

namespace nes::test {
namespace {

void CheckReadsBack(int64_t time, Arena& arena) {
  std::string printed;
  AppendTimestamp(time, printed);
  // An offset may take a time just out of the years with four digits.
  if (printed.find('-') != 4) return;
  int64_t read = 0;
  NES_CHECK(TimestampParser()(arena.Copy(printed), read) && read == time);
}

void TryReader(const TimestampReader& reader, Text text, Arena& arena) {
  using Order = std::optional<DateOrder>;
  for (const Order order : {Order(), Order(DateOrder::kDayFirst), Order(DateOrder::kMonthFirst),
                            Order(DateOrder::kYearFirst)}) {
    if (int64_t time = 0; reader.Read(text, order, time)) {
      CheckReadsBack(time, arena);
    } else {
      reader.DescribeAmbiguity(text, order);
    }
  }
}

}  // namespace

void FuzzTimestamps(absl::string_view input) {
  static const Options kNoOptions = SourceOptions({});
  static const TimestampReader kPlain(kNoOptions);
  static const TimestampReader kZoned(SourceOptions({{"time_zone", "Australia/Lord_Howe"}}));
  static const TimestampReader kSeconds(SourceOptions({{"time_unit", "s"}}));
  static const TimestampReader kNanoseconds(SourceOptions({{"time_unit", "ns"}}));
  Arena arena;
  const Text text = arena.Copy(input.substr(0, input.find('\n')));
  for (const TimestampReader* reader : {&kPlain, &kZoned, &kSeconds, &kNanoseconds})
    TryReader(*reader, text, arena);

  int64_t general = 0;
  if (int64_t iso = 0; ParseTimestamp(text, iso))
    NES_CHECK(kPlain.Read(text, std::nullopt, general) && general == iso);

  SpellingSurvey survey({{.name = {"ts"}, .type = Type::kTimestamp}});
  survey.Add(0, text.view());
  survey.Describe({}, kNoOptions);

  if (text.size == input.size()) return;
  const auto source = Connector::Make(
      Direction::kSource, "File",
      {{"file_path", "input"}, {"time_format", std::string(input.substr(text.size + 1))}});
  if (source.ok()) TryReader(TimestampReader(source->options), text, arena);
}

}  // namespace nes::test
