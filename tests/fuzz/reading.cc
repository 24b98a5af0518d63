#include "tests/fuzz/reading.h"

#include <algorithm>
#include <utility>

#include "nes-common/status.h"
#include "nes-runtime/input/block_reader.h"
#include "nes-runtime/input/sampling/schema_merger.h"
#include "nes-runtime/output/output_format.h"

namespace nes::test {
namespace {

std::unique_ptr<OutputFormat> MakeWriter(const Connector& sink, const Schema& schema) {
  return Registry<OutputFormatFactory>::Find(sink.format())->create(sink.options, schema);
}

void AddRows(const RecordRun& run, const plan::Source& source, const OutputFormat& writer,
             Arena& arena, ReadResult& result) {
  BlockReader reader(run, source, /*keeps_records=*/true, arena);
  Rows rows =
      Rows::Of(AllocateColumnList(source.schema.size(), reader.records().size(), arena), arena);
  for (size_t column = 0; column < source.schema.size(); ++column) reader.Load(rows, column);
  for (size_t column = 0; column < source.schema.size(); ++column) {
    rows.batch.columns[column] =
        Gather(source.schema[column], rows.batch.columns[column], rows.selection, arena);
  }
  rows.batch.size = rows.selection.size;
  writer.Encode(rows.batch, arena, result.rows);
  reader.records().Remark();
  const BlockFaults faults = reader.TakeFaults();
  result.bad_records += faults.bad_records.count;
  result.malformed_values += faults.malformed_values.count;
}

absl::Status ReadInto(ReadResult& result, absl::string_view bytes, const Expectation& expected,
                      size_t block_size, bool is_live) {
  NES_ASSIGN_OR_RETURN(Interpretation interpretation, Interpret({bytes, true}, expected));
  RecordStream stream = is_live ? RecordStream(expected) : RecordStream(std::move(interpretation));
  const plan::Source source{.schema = expected.schema, .is_inferred = expected.is_inferred};
  static const Connector kJsonSink =
      Connector::Make(Direction::kSink, "Print", {{"format", "JSON"}}).value();
  const auto writer = MakeWriter(kJsonSink, source.schema);
  Arena arena;
  for (Ending ending = Ending::kMore; ending == Ending::kMore;) {
    const Arena::Scope scope(arena);
    const size_t size = std::min(block_size, bytes.size());
    char* block = arena.Allocate<char>(RecordStream::kHeadroom + size) + RecordStream::kHeadroom;
    bytes.remove_prefix(bytes.copy(block, size));
    if (bytes.empty()) ending = Ending::kEnd;
    NES_ASSIGN_OR_RETURN(const RecordRun run,
                         stream.Add({block, size}, ending, /*gives_up=*/false, arena));
    if (run.records.size > 0) AddRows(run, source, *writer, arena, result);
  }
  return absl::OkStatus();
}

}  // namespace

Options SourceOptions(Options::Values given) {
  given["file_path"] = "input";
  return Connector::Make(Direction::kSource, "File", std::move(given)).value().options;
}

std::string Write(const Options::Values& sink_options, const Schema& schema, const Batch& batch) {
  const Connector sink = Connector::Make(Direction::kSink, "Print", sink_options).value();
  const auto writer = MakeWriter(sink, schema);
  std::string bytes = writer->Header();
  Arena arena;
  writer->Encode(batch, arena, bytes);
  return bytes;
}

absl::StatusOr<Expectation> Infer(absl::string_view bytes, Options::Values given) {
  Arena arena;
  const Options options = SourceOptions(given);
  const InputFormatFactory& format = FormatOf(options);
  NES_ASSIGN_OR_RETURN(
      Inference inference,
      format.infer(DecodeSample({bytes, true}, format, options, arena).sample, options));
  if (inference.schema.empty()) return InvalidInput("There are no columns.");
  SchemaMerger merger;
  NES_RETURN_IF_ERROR(merger.Add(inference.schema));
  given.merge(inference.options);
  return Expectation{
      .options = SourceOptions(given), .schema = merger.Finish(), .is_inferred = true};
}

ReadResult Read(absl::string_view bytes, const Expectation& expected, size_t block_size,
                bool is_live) {
  ReadResult result;
  result.error = std::string(ReadInto(result, bytes, expected, block_size, is_live).message());
  return result;
}

}  // namespace nes::test
