#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/data/constant.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/binary/packed_records.h"
#include "nes-connectors/binary/wave_header.h"

namespace nes {
namespace {

Type SampleTypeOf(const Column& column) {
  return IsArray(column.type) ? ElementOf(column.type) : column.type;
}

PackedLayout LayOut(const Options& options, const Schema& schema) {
  PackedLayout layout{.schema = schema, .is_big_endian = options.GetText("byte_order") == "big"};
  for (const Column& column : schema) {
    layout.offsets.push_back(layout.frame_size);
    if (column.type != Type::kTimestamp) layout.frame_size += WidthOf(SampleTypeOf(column));
  }
  if (options.Has("array_length")) layout.frames = options.GetInteger("array_length");
  if (options.Has("sample_rate")) layout.sample_rate = options.GetNumber("sample_rate");
  if (options.Has("start_time"))
    layout.start_time = static_cast<int64_t>(
        Constant::Parse(Type::kTimestamp, options.GetText("start_time"))->bits);
  return layout;
}

absl::Status CheckColumns(const Options& options, const Schema& schema) {
  for (const Column& column : schema) {
    if (column.type == Type::kTimestamp) continue;
    if (!IsNumber(SampleTypeOf(column))) {
      return InvalidInput(
          "The Binary format holds only numbers, but `%s` is %s. Give that column as a tag.",
          column.name.spelling, NameOf(column.type));
    }
    if (IsArray(column.type) != options.Has("array_length")) {
      return InvalidInput(
          "With array_length all numbers must be arrays, such as INT16[], and without it none. "
          "`%s` is %s.",
          column.name.spelling, NameOf(column.type));
    }
  }
  const size_t size = LayOut(options, schema).record_size();
  if (size > 0 && size <= kLongestRecord) return absl::OkStatus();
  return InvalidInput("A record must have a column of numbers, and at most %d MiB.",
                      kLongestRecord >> 20);
}

absl::Status CheckStartTime(absl::string_view text) {
  if (Constant::Parse(Type::kTimestamp, text)) return absl::OkStatus();
  return InvalidInput("`start_time` takes a time such as '2026-03-01 10:00:00', not %s.",
                      Excerpt(text));
}

// Nothing if there is none, or if a live source has yet to send all of it.
absl::StatusOr<std::optional<WaveHeader>> FindWaveHeader(const Sample& sample,
                                                         const Options& options) {
  if (options.Has("skip_bytes") || !IsWave(sample.bytes.view())) return std::nullopt;
  NES_ASSIGN_OR_RETURN(const std::optional<WaveHeader> header, ReadWaveHeader(sample.bytes.view()));
  if (header || (!sample.is_whole && sample.bytes.size < kSampleSize)) return header;
  return InvalidInput(
      "The WAV file's header is cut off, or is longer than 1 MiB. Set skip_bytes to where its "
      "samples begin.");
}

absl::Status Apply(const WaveHeader& header, PackedLayout& layout) {
  const auto channels = std::ranges::count(layout.schema, header.sample_type, SampleTypeOf);
  if (std::cmp_not_equal(channels, header.channels) ||
      layout.frame_size != header.channels * WidthOf(header.sample_type) || layout.is_big_endian) {
    return InvalidInput("The WAV file has %s of little-endian %s. Declare a column for each.",
                        CountOf(header.channels, "channel"), NameOf(header.sample_type));
  }
  if (layout.sample_rate == 0) layout.sample_rate = header.sample_rate;
  layout.data_size = header.data_size;
  return absl::OkStatus();
}

absl::StatusOr<Detection> Detect(const Sample& sample, const Expectation& expected) {
  const Options& options = expected.options;
  PackedLayout layout = LayOut(options, expected.schema);
  Detection detection{.preamble = options.Has("skip_bytes") ? options.GetCount("skip_bytes") : 0};
  NES_ASSIGN_OR_RETURN(const std::optional<WaveHeader> header, FindWaveHeader(sample, options));
  const bool may_become_wave =
      !options.Has("skip_bytes") && !sample.is_whole &&
      (IsWave(sample.bytes.view()) || (sample.bytes.size < kWaveSignatureSize &&
                                       absl::StartsWith("RIFF", sample.bytes.view().substr(0, 4))));
  if (header) {
    NES_RETURN_IF_ERROR(Apply(*header, layout));
    if (HasWrongSize(*header, sample.bytes.view(), sample.is_whole)) {
      detection.warnings.push_back(
          absl::StrCat("The WAV header gives another length than the file has. To read all that it "
                       "holds, set skip_bytes = ",
                       header->size, "."));
    }
    detection.preamble = header->size;
    detection.guesses = {absl::StrCat("skip_bytes = ", header->size),
                         absl::StrCat("sample_rate = ", layout.sample_rate)};
  } else if (may_become_wave) {
    detection.certainty = Detection::Certainty::kTooEarly;
  }
  if (layout.sample_rate == 0 &&
      std::ranges::count(layout.schema, Type::kTimestamp, &Column::type) > 0) {
    if (!may_become_wave)
      return InvalidInput(
          "A TIMESTAMP column is computed from sample_rate. Set that, or declare a time in the "
          "data as INT64.");
    layout.sample_rate = 1;
  }
  detection.format = MakePackedFormat(std::move(layout));
  return detection;
}

absl::StatusOr<Inference> Infer(const Sample& sample, const Options& options) {
  NES_ASSIGN_OR_RETURN(const std::optional<WaveHeader> header, FindWaveHeader(sample, options));
  if (!header)
    return InvalidInput(
        "Packed numbers do not say what they are. Declare them, as in SCHEMA(sample INT16).");
  const Type type =
      options.Has("array_length") ? ArrayOf(header->sample_type) : header->sample_type;
  Inference inference{.schema = {{.name = {"ts"}, .type = Type::kTimestamp}}};
  for (size_t channel = 1; channel <= header->channels; ++channel) {
    inference.schema.push_back(
        {.name = {header->channels == 1 ? "sample" : absl::StrCat("channel", channel)},
         .type = type});
  }
  return inference;
}

const InputFormatRegistration kBinaryInput(
    {
        .name = "Binary",
        .summary = "Packed numbers, such as 16-bit PCM: one for each column in turn, without "
                   "padding. A WAV header is read and checked.",
        .options = {{.name = "byte_order",
                     .kind = OptionKind::kChoice,
                     .choices = {"little", "big"},
                     .default_value = "little",
                     .summary = "Which end of a number comes first."},
                    {.name = "skip_bytes",
                     .kind = OptionKind::kCount,
                     .summary = "The size of a header to pass over. Default: a WAV file's."},
                    {.name = "array_length",
                     .kind = OptionKind::kInteger,
                     .least = 1,
                     .summary = "Each row takes this many samples of each column, as an array."},
                    {.name = "sample_rate",
                     .kind = OptionKind::kNumber,
                     .summary = "Samples a second, from which a TIMESTAMP column is computed. "
                                "Default: a WAV file's."},
                    {.name = "start_time",
                     .summary = "The time of the first sample. Default: 1970-01-01.",
                     .check = CheckStartTime}},
        .file_endings = {".wav", ".pcm"},
        .check_columns = CheckColumns,
    },
    {.detect = Detect, .infer = Infer, .recognizes = IsWave, .is_text = false});

}  // namespace
}  // namespace nes
