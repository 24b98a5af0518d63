// From a block of text to columns, and back. Items are rows.
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "benchmark/benchmark.h"

#include "nes-common/status.h"
#include "nes-runtime/input/format/input_format.h"
#include "nes-runtime/output/output_format.h"

namespace nes {
namespace {

constexpr size_t kBlockSize = size_t{256} << 10;

const Schema kSchema = {{.name = {"id"}, .type = Type::kInt64},
                        {.name = {"celsius"}, .type = Type::kFloat64},
                        {.name = {"at"}, .type = Type::kTimestamp},
                        {.name = {"site"}, .type = Type::kText}};

// An input's format, and how its lines look.
struct Style {
  const char* format;
  absl::ParsedFormat<'d', 'f', 'd', 'd'> line;
};

const Style kPlain = {"CSV", decltype(Style::line)("%d,%.2f,2026-03-01T10:00:%02dZ,hall %d\n")};
const Style kQuoted = {
    "CSV", decltype(Style::line)("%d,%.2f,\"2026-03-01T10:00:%02dZ\",\"hall, gate %d\"\n")};
const Style kJson = {
    "JSON", decltype(Style::line)(
                R"({"id":%d,"celsius":%.2f,"at":"2026-03-01T10:00:%02dZ","site":"hall %d"})"
                "\n")};

// One block of such lines, and the reader for it.
class Input {
 public:
  explicit Input(const Style& style) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> celsius(-20, 80);
    std::string lines;
    while (lines.size() < kBlockSize) {
      absl::StrAppendFormat(&lines, style.line, random() % 1'000'000, celsius(random),
                            random() % 60, random() % 100);
    }
    bytes_ = arena_.Copy(lines);
    const Connector source =
        Connector::Make(Direction::kSource, "File", {{"file_path", "-"}, {"format", style.format}})
            .value();
    const InputFormatFactory& factory = *Registry<InputFormatFactory>::Find(style.format);
    format_ = factory.detect({bytes_, true}, {.options = source.options, .schema = kSchema})
                  .value()
                  .format;
  }

  size_t size() const { return bytes_.size; }

  std::unique_ptr<Records> Split(Arena& arena) const {
    return format_->Split(bytes_, 0, arena,
                          [](size_t /*offset*/, auto /*reason*/) { NES_CHECK(false); });
  }

 private:
  Arena arena_;
  Text bytes_;
  std::shared_ptr<const InputFormat> format_;
};

ColumnData Convert(Records& records, size_t column, Selection all, Arena& arena) {
  const ColumnData data = AllocateColumn(kSchema[column], records.size(), arena);
  std::vector<uint32_t> unread;
  records.Convert(column, all, data, unread);
  NES_CHECK(unread.empty());
  return data;
}

void SplitRecords(benchmark::State& state, const Style& style) {
  const Input input(style);
  Arena arena;
  int64_t rows = 0;
  while (state.KeepRunning()) {
    const Arena::Scope scope(arena);
    rows += static_cast<int64_t>(input.Split(arena)->size());
  }
  state.SetItemsProcessed(rows);
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(input.size()));
}
BENCHMARK_CAPTURE(SplitRecords, csv, kPlain);
BENCHMARK_CAPTURE(SplitRecords, quoted_csv, kQuoted);
BENCHMARK_CAPTURE(SplitRecords, json, kJson);

void ConvertColumn(benchmark::State& state, const Style& style, size_t column) {
  const Input input(style);
  Arena arena;
  const std::unique_ptr<Records> records = input.Split(arena);
  const Selection all = SelectAll(records->size(), arena);
  while (state.KeepRunningBatch(static_cast<int64_t>(all.size))) {
    const Arena::Scope scope(arena);
    benchmark::DoNotOptimize(Convert(*records, column, all, arena));
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK_CAPTURE(ConvertColumn, integer, kPlain, 0);
BENCHMARK_CAPTURE(ConvertColumn, decimal, kPlain, 1);
BENCHMARK_CAPTURE(ConvertColumn, timestamp, kPlain, 2);
BENCHMARK_CAPTURE(ConvertColumn, text, kPlain, 3);
BENCHMARK_CAPTURE(ConvertColumn, quoted_text, kQuoted, 3);
BENCHMARK_CAPTURE(ConvertColumn, json_decimal, kJson, 1);

void WriteRows(benchmark::State& state, const char* format) {
  const Input input(kPlain);
  Arena arena;
  const std::unique_ptr<Records> records = input.Split(arena);
  const Batch batch = AllocateColumnList(kSchema.size(), records->size(), arena);
  for (size_t column = 0; column < kSchema.size(); ++column) {
    batch.columns[column] = Convert(*records, column, SelectAll(batch.size, arena), arena);
  }
  const Connector sink = Connector::Make(Direction::kSink, "Print", {{"format", format}}).value();
  const auto writer = Registry<OutputFormatFactory>::Find(format)->create(sink.options, kSchema);
  std::string bytes;
  while (state.KeepRunningBatch(static_cast<int64_t>(batch.size))) {
    const Arena::Scope scope(arena);
    bytes.clear();
    writer->Encode(batch, arena, bytes);
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK_CAPTURE(WriteRows, csv, "CSV");
BENCHMARK_CAPTURE(WriteRows, json, "JSON");

}  // namespace
}  // namespace nes
