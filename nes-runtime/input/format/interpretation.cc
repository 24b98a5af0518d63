#include "nes-runtime/input/format/interpretation.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/status.h"
#include "nes-runtime/input/format/decoder.h"
#include "nes-runtime/input/format/unreadable_format.h"
#include "nes-runtime/input/messages/message_format.h"

namespace nes {

const InputFormatFactory& FormatOf(const Options& options) {
  const InputFormatFactory* format = Registry<InputFormatFactory>::Find(options.GetText("format"));
  NES_CHECK(format != nullptr);
  return *format;
}

DecodedSample DecodeSample(InputStart start, const InputFormatFactory& format,
                           const Options& options, Arena& arena) {
  const absl::string_view bytes = start.bytes.substr(0, kSampleSize);
  const bool is_whole = start.is_whole && start.bytes.size() < kSampleSize;
  if (!format.is_text)
    return {.sample = {arena.Copy(bytes), is_whole}, .encoding = std::string(kUtf8)};

  std::string encoding =
      options.Has("encoding") ? options.GetText("encoding") : GuessEncoding(bytes);
  Decoder decoder(encoding);
  const absl::string_view decoded = decoder.Decode(bytes, is_whole);
  const absl::string_view text = absl::StripPrefix(decoded, kByteOrderMark);
  return {.sample = {arena.Copy(text), is_whole},
          .encoding = std::move(encoding),
          .mark_size = decoded.size() - text.size()};
}

absl::StatusOr<Expectation> Expect(const Connector& source, Schema schema, bool is_inferred) {
  NES_ASSIGN_OR_RETURN(std::vector<size_t> attribute_columns, source.FindAttributeColumns(schema));
  const Declaration& declaration = source.declaration();
  // A database's columns come from its catalog, not from a sample.
  return Expectation{source.options, std::move(schema), is_inferred && !declaration.hides_format,
                     declaration.framing, std::move(attribute_columns)};
}

namespace {

absl::StatusOr<Interpretation> InterpretStream(InputStart start, const InputFormatFactory& format,
                                               const Expectation& expected) {
  Arena arena;
  auto [sample, encoding, mark_size] = DecodeSample(start, format, expected.options, arena);
  NES_ASSIGN_OR_RETURN(Detection detection, format.detect(sample, expected));
  const size_t preamble_lines =
      format.is_text
          ? detection.format->CountLines(sample.bytes.view().substr(0, detection.preamble))
          : 0;
  detection.preamble += mark_size;
  if (format.is_text && !expected.options.Has("encoding")) {
    const absl::string_view shown = encoding == kAsciiSoFar ? kUtf8 : encoding;
    detection.guesses.insert(detection.guesses.begin(), absl::StrCat("encoding = '", shown, "'"));
  }
  // Only text is worth watching the rest of the input for.
  const bool has_text = std::ranges::any_of(expected.schema, IsStoredAsText, &Column::type);
  if (encoding == kAsciiSoFar && !has_text) encoding = std::string(kUtf8);
  return Interpretation{.encoding = std::move(encoding),
                        .detection = std::move(detection),
                        .preamble_lines = preamble_lines};
}

absl::StatusOr<Interpretation> InterpretAsTold(InputStart start, const Expectation& expected) {
  const InputFormatFactory& format = FormatOf(expected.options);
  Interpretation undecoded{.encoding = std::string(kUtf8)};
  if (expected.framing == Framing::kMessages) {
    Arena arena;
    const Sample sample{arena.Copy(start.bytes.substr(0, kSampleSize))};
    NES_ASSIGN_OR_RETURN(undecoded.detection, DetectMessages(format, sample, expected));
    return undecoded;
  }
  absl::StatusOr<Interpretation> found = InterpretStream(start, format, expected);
  if (found.ok() || expected.framing == Framing::kStream) return found;
  undecoded.detection.format = MakeUnreadableFormat(std::string(found.status().message()));
  return undecoded;
}

// CSV is the default, and so what is left if the option has been forgotten.
bool IsJsonTakenForCsv(InputStart start, const Expectation& expected) {
  if (FormatOf(expected.options).name != "CSV") return false;
  const absl::string_view bytes = start.bytes.substr(0, kSampleSize);
  const auto recognizes = Registry<InputFormatFactory>::Find("JSON")->recognizes;
  return expected.framing == Framing::kMessages ? recognizes(ListPayloads(bytes))
                                                : recognizes(bytes);
}

}  // namespace

absl::StatusOr<Interpretation> Interpret(InputStart start, const Expectation& expected) {
  absl::StatusOr<Interpretation> found = InterpretAsTold(start, expected);
  if (!IsJsonTakenForCsv(start, expected)) return found;
  const std::string hint =
      "It is read as CSV, but looks like JSON. For that, set `format = 'JSON'`.";
  if (!found.ok()) return InvalidInput("%s %s", found.status().message(), hint);
  found->detection.warnings.push_back(hint);
  return found;
}

}  // namespace nes
