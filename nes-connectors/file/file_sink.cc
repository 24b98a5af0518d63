#include "nes-connectors/file/file_sink.h"

#include <utility>

#include "absl/strings/match.h"

#include "nes-common/status.h"
#include "nes-connectors/file/output/rolling_sink.h"
#include "nes-connectors/file/packing/gzip_sink.h"
#include "nes-connectors/file/packing/signature.h"
#include "nes-connectors/text/delimiters.h"

namespace nes {
namespace {

using Opened = absl::StatusOr<std::unique_ptr<Sink>>;

constexpr absl::string_view kStandardOutput = "-";

class StandardOutput final : public Sink {
 public:
  explicit StandardOutput(bool has_header) : has_header_(has_header) {}

  absl::Status Start(absl::string_view header, const std::stop_token& stop) override {
    return has_header_ ? Write(header, stop) : absl::OkStatus();
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    return WriteToStandardOutput(bytes, stop);
  }

 private:
  bool has_header_;
};

Opened OpenStandardOutput(bool has_header, const FileRoot& files) {
  if (!files.is_confined()) return std::make_unique<StandardOutput>(has_header);
  return InvalidInput(
      "'-' would be the worker's standard output, not yours. Leave out INTO to get the rows, or "
      "use Print() to have the worker print them.");
}

bool NamesGzip(absl::string_view path) { return absl::EndsWithIgnoreCase(path, ".gz"); }

bool Rolls(const Options& options) {
  return options.Has("roll_size") || options.Has("roll_interval");
}

Opened OpenOneFile(FileSinkSettings settings, bool is_gzip, const FileRoot& files) {
  const bool has_header = settings.has_header;
  NES_ASSIGN_OR_RETURN(std::unique_ptr<Sink> file, OpenSingleFile(std::move(settings), files));
  if (is_gzip) return MakeGzipSink(std::move(file), has_header);
  return file;
}

Opened OpenRolling(const Options& options, const FileRoot& files) {
  const std::string& path = options.GetText("file_path");
  NES_ASSIGN_OR_RETURN(RolledNames names, RolledNames::Open(files, path));
  const auto open = [&files, is_gzip = NamesGzip(path)](const std::string& next) {
    return OpenOneFile({.path = next}, is_gzip, files);
  };
  Rolling rolling{.names = std::move(names),
                  .record_ends = RecordEnds(options),
                  .open = open,
                  .has_header = options.GetBoolean("header")};
  if (options.Has("roll_size")) rolling.size = options.GetCount("roll_size");
  if (options.Has("roll_interval")) rolling.interval = options.GetDuration("roll_interval");
  return MakeRollingSink(std::move(rolling));
}

Opened Open(const Options& options, const ConnectorContext& context) {
  if (Rolls(options)) return OpenRolling(options, context.files);
  return OpenFileSink({.path = options.GetText("file_path"),
                       .appends = options.GetBoolean("append"),
                       .has_header = options.GetBoolean("header"),
                       .terminator = TerminatorOf(options)},
                      context.files);
}

absl::Status CheckOptions(const Options& options) {
  const std::string& path = options.GetText("file_path");
  if (Rolls(options) && path == kStandardOutput) {
    return InvalidInput("Standard output cannot roll. Give a path such as 'out.csv'.");
  }
  if (options.Has("roll_interval") &&
      options.GetDuration("roll_interval") == absl::ZeroDuration()) {
    return InvalidInput("`roll_interval` must be above 0. Give a time such as '1 HOUR'.");
  }
  if (options.GetBoolean("append") && NamesGzip(path) && !Rolls(options)) {
    return InvalidInput(
        "Cannot append to '%s': if its gzip data was left unfinished, the new rows could not be "
        "read. Set roll_size or roll_interval, which keep earlier files, or leave out .gz.",
        path);
  }
  return CheckEndingIsWritable(path);
}

const SinkRegistration kFileSink(
    {
        .name = "File",
        .summary = "Writes a file. Rows reach the operating system as they arise; they are synced "
                   "to disk only for a durable query.",
        .options =
            {{.name = "file_path",
              .required = true,
              .summary =
                  "The file to write, as gzip if it ends in `.gz`, or `-` for standard output."},
             {.name = "append",
              .kind = OptionKind::kBoolean,
              .default_value = "false",
              .summary =
                  "Keep what the file holds, instead of replacing it. Its header must match."},
             {.name = "header",
              .kind = OptionKind::kBoolean,
              .default_value = "true",
              .summary = "Begin an empty file with the format's header."},
             {.name = "roll_size",
              .kind = OptionKind::kBytes,
              .summary =
                  "Write a series of files of at most this size before packing, such as '100 MB'."},
             {.name = "roll_interval",
              .kind = OptionKind::kDuration,
              .summary = "Write a series of files, and finish each this long after its first row."},
             HintOption("add_timestamp", OptionKind::kBoolean),
             HintOption("backpressure_upper_threshold", OptionKind::kCount),
             HintOption("backpressure_lower_threshold", OptionKind::kCount)},
        .check_options = CheckOptions,
    },
    Open);

}  // namespace

absl::StatusOr<std::unique_ptr<Sink>> OpenFileSink(FileSinkSettings settings,
                                                   const FileRoot& files) {
  if (settings.path == kStandardOutput) return OpenStandardOutput(settings.has_header, files);
  const bool is_gzip = NamesGzip(settings.path);
  return OpenOneFile(std::move(settings), is_gzip, files);
}

}  // namespace nes
