#include "nes-connectors/file/packing/signature.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "nes-common/status.h"

namespace nes {
namespace {

constexpr absl::string_view kGzipMagic = "\x1F\x8B";

struct ForeignFormat {
  absl::string_view magic;  // `#` stands for a digit.
  absl::string_view ending;
  absl::string_view name;
  absl::string_view remedy;
};

// Where the magic is plain letters, what always follows it is included, so that a CSV header such
// as PAR1,PAR2 is still text.
constexpr auto kForeignFormats = std::to_array<ForeignFormat>({
    {"PK\x03\x04", ".zip", "a zip archive or an .xlsx workbook",
     "Unpack an archive with `unzip`; save a workbook's sheet as CSV."},
    {"\xD0\xCF\x11\xE0", ".xls", "an Excel workbook", "Save the sheet as CSV."},
    {"\xFD\x37\x7A\x58\x5A", ".xz", "packed with xz",
     "Unpack it first, or pipe `xz -dc` into the path '-'."},
    {"\x28\xB5\x2F\xFD", ".zst", "packed with zstd",
     "Unpack it first, or pipe `zstd -dc` into the path '-'."},
    {"BZh#1AY&SY", ".bz2", "packed with bzip2",
     "Unpack it first, or pipe `bzip2 -dc` into the path '-'."},
    {"PAR1\x15", ".parquet", "Parquet", "Export it as CSV or as JSON lines."},
});

// Whether they are alike for as long as both last.
bool Agree(absl::string_view magic, absl::string_view beginning) {
  const size_t size = std::min(magic.size(), beginning.size());
  return std::ranges::equal(
      magic.substr(0, size), beginning.substr(0, size), [](char expected, char found) {
        return expected == '#' ? absl::ascii_isdigit(found) : found == expected;
      });
}

// The NUL after the magic, in POSIX's spelling or GNU's, tells it from text.
bool IsTar(absl::string_view beginning) {
  constexpr size_t kMagicOffset = 257;
  const absl::string_view field = beginning.substr(std::min(kMagicOffset, beginning.size()), 8);
  return absl::StartsWith(field, "ustar") && absl::StrContains(field, '\0');
}

absl::Status RefuseForeignFormats(absl::string_view beginning) {
  for (const ForeignFormat& format : kForeignFormats) {
    if (beginning.size() >= format.magic.size() && Agree(format.magic, beginning)) {
      return InvalidInput("The data is %s, but only text and gzip can be read. %s", format.name,
                          format.remedy);
    }
  }
  if (!IsTar(beginning)) return absl::OkStatus();
  return InvalidInput("The data is a tar archive. Unpack it with `tar -xf`, and name its files.");
}

}  // namespace

bool MayBecomeSignature(absl::string_view beginning) {
  const auto may_become = [&](absl::string_view magic) {
    return beginning.size() < magic.size() && Agree(magic, beginning);
  };
  return may_become(kGzipMagic) ||
         std::ranges::any_of(kForeignFormats, may_become, &ForeignFormat::magic);
}

absl::StatusOr<bool> IsGzip(absl::string_view beginning, Compression compression) {
  if (compression != Compression::kAuto) return compression == Compression::kGzip;
  NES_RETURN_IF_ERROR(RefuseForeignFormats(beginning));
  return absl::StartsWith(beginning, kGzipMagic);
}

absl::Status CheckInflated(absl::string_view beginning) {
  if (!absl::StartsWith(beginning, kGzipMagic)) return RefuseForeignFormats(beginning);
  return InvalidInput("The data is packed with gzip twice. Unpack it once with `gzip -d`.");
}

absl::Status CheckEndingIsWritable(absl::string_view path) {
  const auto is_ending = [&](absl::string_view ending) {
    return absl::EndsWithIgnoreCase(path, ending);
  };
  // A workbook has no entry of its own, since it begins like any zip archive.
  if (is_ending(".xlsx") ||
      std::ranges::any_of(kForeignFormats, is_ending, &ForeignFormat::ending)) {
    return InvalidInput(
        "'%s' would not hold what its ending says, since only text and gzip can be written. End it "
        "in .csv, .jsonl or .csv.gz.",
        path);
  }
  return absl::OkStatus();
}

}  // namespace nes
