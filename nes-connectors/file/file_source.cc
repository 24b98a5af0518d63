// The File source's options, and the choice among its ways to read.
#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "nes-common/file/glob.h"
#include "nes-common/file/locked_file.h"
#include "nes-connectors/file/input/followed_path.h"
#include "nes-connectors/file/input/gzip_file.h"
#include "nes-connectors/file/input/plain_file.h"
#include "nes-connectors/file/input/polled_path.h"
#include "nes-connectors/file/input/standard_input.h"
#include "nes-connectors/file/packing/unpacking_input.h"
#include "nes-connectors/live/descriptor_input.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-runtime/input/source.h"
#include "nes-runtime/input/time/replay.h"

namespace nes {
namespace {

namespace filesystem = std::filesystem;

using Opened = absl::StatusOr<std::unique_ptr<Source>>;

constexpr absl::string_view kStandardInput = "-";

std::string SourceName(const Options& options) {
  const std::string& path = options.GetText("file_path");
  return path == kStandardInput ? "<stdin>" : path;
}

Compression CompressionOf(const Options& options) {
  const std::string& choice = options.GetText("compression");
  if (choice == "auto") return Compression::kAuto;
  return choice == "gzip" ? Compression::kGzip : Compression::kNone;
}

absl::StatusOr<bool> HoldsGzip(const FileExtent& extent, const Options& options) {
  std::string beginning(std::min<uint64_t>(kLongestSignature, extent.size()), '\0');
  NES_RETURN_IF_ERROR(extent.file.Read(extent.offset, beginning.size(), beginning.data()));
  return IsGzip(beginning, CompressionOf(options));
}

Opened OpenFinite(FileExtent extent, const Options& options, const ConnectorContext& context) {
  const absl::StatusOr<bool> is_gzip = HoldsGzip(extent, options);
  NES_RETURN_IF_ERROR(WithContext(is_gzip.status(), SourceName(options)));
  if (*is_gzip) return ReadGzipFile(SourceName(options), std::move(extent), context.block_size);
  return ReadPlainFile(SourceName(options), std::move(extent), context.block_size);
}

Opened OpenLive(absl::StatusOr<std::unique_ptr<LiveInput>> input, const Options& options,
                const ConnectorContext& context) {
  NES_RETURN_IF_ERROR(input.status());

  return MakeLiveSource(SourceName(options),
                        Unpack(*std::move(input), CompressionOf(options), context.io), context);
}

Opened OpenStandardInput(const Options& options, const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(const bool is_live, IsStandardInputLive(context.files));
  if (is_live) return OpenLive(WatchStandardInput(context.io), options, context);
  NES_ASSIGN_OR_RETURN(FileExtent extent, OpenRedirectedFile());
  return OpenFinite(std::move(extent), options, context);
}

Opened Open(const Options& options, const ConnectorContext& context) {
  const std::string& path = options.GetText("file_path");
  if (path == kStandardInput) return OpenStandardInput(options, context);
  if (options.Has(kPollInterval)) {
    NES_ASSIGN_OR_RETURN(auto input, PollPath(path, options.GetDuration(kPollInterval), context));
    return MakeLiveSource(path, std::move(input), context);
  }
  if (options.GetBoolean("follow")) {
    const auto terminator =
        FormatOf(options).is_text ? std::optional(TerminatorOf(options).back()) : std::nullopt;
    return OpenLive(FollowPath(path, terminator, context), options, context);
  }
  NES_ASSIGN_OR_RETURN(LockedFile file, LockedFile::Open(context.files, path, O_RDONLY));
  if (file.size) return OpenFinite({.file = std::move(file)}, options, context);
  return OpenLive(WatchDescriptor(std::move(file.descriptor), context.io), options, context);
}

bool HasParts(const Options& options) { return LooksLikePattern(options.GetText("file_path")); }

SourcePart PartFor(const std::string& path, bool is_stream, const Options& options) {
  const bool follows = options.GetBoolean("follow");
  const bool is_shared = options.Has(kPollInterval) || (is_stream && !follows);
  return {
      .options = {{"file_path", path}}, .is_live = is_shared || follows, .is_shared = is_shared};
}

absl::StatusOr<std::vector<SourcePart>> ListMatches(const Options& options, const FileRoot& files) {
  NES_ASSIGN_OR_RETURN(const std::vector<std::string> paths,
                       ExpandPattern(files, options.GetText("file_path")));
  std::vector<SourcePart> parts;
  parts.reserve(paths.size());
  for (const std::string& path : paths) {
    parts.push_back(PartFor(path == kStandardInput ? "./-" : path, /*is_stream=*/false, options));
  }
  return parts;
}

absl::StatusOr<std::vector<SourcePart>> List(const Options& options,
                                             const ConnectorContext& context) {
  const std::string& path = options.GetText("file_path");
  if (path == kStandardInput) {
    NES_ASSIGN_OR_RETURN(const bool is_live, IsStandardInputLive(context.files));
    return std::vector{PartFor(path, is_live, options)};
  }
  NES_ASSIGN_OR_RETURN(const std::string resolved, context.files.Resolve(path));
  std::error_code ignored;  // Opening it reports any error.
  const filesystem::file_status found = filesystem::status(resolved, ignored);
  const bool is_file = filesystem::exists(found) && !filesystem::is_directory(found);
  if (!is_file && HasParts(options)) return ListMatches(options, context.files);
  return std::vector{PartFor(path, filesystem::is_other(found), options)};
}

absl::Status CheckOptions(const Options& options) {
  if (options.GetBoolean("follow") && options.GetText("file_path") == kStandardInput) {
    return InvalidInput(
        "Standard input has no name to follow. Name the file, or leave out `follow`.");
  }
  const bool can_be_polled = !options.GetBoolean("follow") && !IsPaced(options) &&
                             options.GetText("file_path") != kStandardInput &&
                             CompressionOf(options) != Compression::kGzip;
  if (options.Has(kPollInterval) && !can_be_polled) {
    return InvalidInput(
        "`%s` reads a named, plain file whole each time. It does not go with standard input, gzip, "
        "`follow` or a replay.",
        kPollInterval);
  }
  return CheckPacingOptions(options);
}

const SourceRegistration kFileSource(
    {
        .name = "File",
        .summary = "Reads files to their end, plain or gzipped. A pipe is a live source, which "
                   "ends when its last writer closes it.",
        .options = WithPacingOptions(
            {{.name = "file_path",
              .required = true,
              .summary = "The file to read, a pattern such as `logs/**/*.csv`, or `-` for standard "
                         "input."},
             {.name = "compression",
              .kind = OptionKind::kChoice,
              .choices = {"auto", "gzip", "none"},
              .default_value = "auto",
              .summary = "auto goes by the first bytes."},
             {.name = "follow",
              .kind = OptionKind::kBoolean,
              .default_value = "false",
              .summary = "Go on reading as the file grows or is rotated, as a live source."},
             PollIntervalOption("Read the whole file this often, as a live source.")}),
        .has_parts = HasParts,
        .check_options = CheckOptions,
    },
    Open, List);

}  // namespace
}  // namespace nes
