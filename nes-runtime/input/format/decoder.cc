#include "nes-runtime/input/format/decoder.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/simd/scan.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

constexpr absl::string_view kWindows = "windows-1252";
constexpr absl::string_view kReplacement = "\xEF\xBF\xBD";

// Null if the C library does not know the encoding.
iconv_t OpenConverter(absl::string_view encoding) {
  iconv_t converter = iconv_open("UTF-8", std::string(encoding).c_str());
  return reinterpret_cast<intptr_t>(converter) == -1 ? nullptr : converter;
}

absl::Status CheckEncoding(absl::string_view name) {
  const bool is_plain = std::ranges::all_of(
      name, [](char byte) { return absl::ascii_isalnum(byte) || byte == '-' || byte == '_'; });
  if (iconv_t converter = is_plain ? OpenConverter(name) : nullptr) {
    iconv_close(converter);
    return absl::OkStatus();
  }
  return InvalidInput(
      "Unknown encoding %s. Use 'utf-8', 'utf-16le', 'windows-1252', or another that `iconv -l` "
      "lists.",
      Excerpt(name));
}

// Whether `bytes` could become one character of UTF-8, given more of them.
bool IsCutOff(absl::string_view bytes) {
  constexpr size_t kLongestCharacter = 4;
  if (bytes.size() >= kLongestCharacter) return false;
  return CharacterLength(std::string(bytes) + "\x80\x80\x80") > bytes.size() ||
         CharacterLength(std::string(bytes) + "\xBF\xBF\xBF") > bytes.size();
}

// Control characters, and the five bytes that Windows-1252 leaves undefined.
bool IsNoWindowsText(char byte) {
  const bool is_control = static_cast<uint8_t>(byte) < 0x1C && !absl::ascii_isspace(byte);
  return is_control || absl::StrContains("\x81\x8D\x8F\x90\x9D", byte);
}

// In UTF-16, one byte of each ASCII character is zero.
bool HasZeroInEachPair(absl::string_view start, size_t place) {
  const size_t pairs = std::min<size_t>(start.size() / 2, 4);
  for (size_t pair = 0; pair < pairs; ++pair) {
    if (start[(2 * pair) + place] != '\0' || start[(2 * pair) + 1 - place] == '\0') return false;
  }
  return pairs >= 2;
}

}  // namespace

OptionDeclaration EncodingOption() {
  return {.name = "encoding",
          .summary =
              "Such as `utf-8`, `utf-16le`, `windows-1252` or `shift_jis`. `utf-8` leaves all "
              "bytes as they are. Default: detected.",
          .check = CheckEncoding};
}

std::string GuessEncoding(absl::string_view start) {
  if (absl::StartsWith(start, "\xFF\xFE") || HasZeroInEachPair(start, 1)) return "utf-16le";
  if (absl::StartsWith(start, "\xFE\xFF") || HasZeroInEachPair(start, 0)) return "utf-16be";
  if (absl::StartsWith(start, kByteOrderMark)) return std::string(kUtf8);
  if (IsAscii(start)) return std::string(kAsciiSoFar);
  if (std::ranges::any_of(start, IsNoWindowsText)) return std::string(kUtf8);
  size_t well_formed = 0;
  size_t malformed = 0;
  while (!start.empty() && !IsCutOff(start)) {
    const size_t length = CharacterLength(start);
    well_formed += length > 1 ? 1 : 0;
    malformed += length == 0 ? 1 : 0;
    start.remove_prefix(std::max<size_t>(length, 1));
  }
  if (well_formed + malformed == 0) return std::string(kAsciiSoFar);
  return std::string(malformed > well_formed ? kWindows : kUtf8);
}

Decoder::Decoder(absl::string_view encoding, std::string waiting) : waiting_(std::move(waiting)) {
  SwitchTo(encoding);
}

void Decoder::SwitchTo(absl::string_view encoding) {
  encoding_ = std::string(encoding);
  is_undecided_ = encoding == kAsciiSoFar;
  if (is_undecided_ || absl::EqualsIgnoreCase(encoding, kUtf8) ||
      absl::EqualsIgnoreCase(encoding, "utf8"))
    return;
  converter_.reset(OpenConverter(encoding));
  NES_CHECK(converter_ != nullptr);
  unit_ = absl::StrContains(encoding, "16") ? 2 : 1;
}

absl::string_view Decoder::Decode(absl::string_view bytes, bool is_last) {
  if (converter_ == nullptr && waiting_.empty() && (!is_undecided_ || IsAscii(bytes))) return bytes;
  waiting_.append(bytes.data(), bytes.size());
  decoded_.clear();
  if (is_undecided_) PassAscii(is_last);
  if (converter_ != nullptr) {
    Convert(is_last);
  } else if (!is_undecided_) {
    decoded_ += waiting_;
    waiting_.clear();
  }
  return decoded_;
}

// Decides on the encoding, if the first other character is all there.
void Decoder::PassAscii(bool is_last) {
  const auto other = std::ranges::find_if_not(waiting_, absl::ascii_isascii);
  decoded_.append(waiting_.begin(), other);
  waiting_.erase(waiting_.begin(), other);
  if (waiting_.empty() || (!is_last && IsCutOff(waiting_))) return;
  SwitchTo(CharacterLength(waiting_) > 0 || IsNoWindowsText(waiting_[0]) ? kUtf8 : kWindows);
}

void Decoder::Convert(bool is_last) {
  char* input = waiting_.data();
  size_t left = waiting_.size();
  std::array<char, size_t{16} << 10> buffer;
  while (left > 0) {
    char* output = buffer.data();
    size_t room = buffer.size();
    const int error =
        iconv(converter_.get(), &input, &left, &output, &room) == SIZE_MAX ? errno : 0;
    decoded_.append(buffer.data(), output);
    if (error == EINVAL && !is_last) break;
    if (error == 0 || error == E2BIG) continue;
    decoded_.append(kReplacement.data(), kReplacement.size());
    const size_t skipped = std::min(unit_, left);
    input += skipped;
    left -= skipped;
  }
  waiting_.erase(0, waiting_.size() - left);
  if (!is_last) return;
  // Some encodings hold a letter back, in case an accent follows.
  char* output = buffer.data();
  size_t room = buffer.size();
  iconv(converter_.get(), nullptr, nullptr, &output, &room);
  decoded_.append(buffer.data(), output);
}

}  // namespace nes
