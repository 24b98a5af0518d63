// From an input's own encoding to UTF-8.
#pragma once

#include <iconv.h>

#include <memory>
#include <string>
#include <type_traits>

#include "absl/strings/string_view.h"

#include "nes-common/options.h"

namespace nes {

OptionDeclaration EncodingOption();

// What is left as it is, well-formed or not.
inline constexpr absl::string_view kUtf8 = "utf-8";

// UTF-8 or Windows-1252, whichever the first character beyond ASCII turns out to be in.
inline constexpr absl::string_view kAsciiSoFar = "";

// One of the two above, UTF-16 in either byte order, or Windows-1252.
std::string GuessEncoding(absl::string_view start);

// Decodes one stream, however that is cut. What is no character of its encoding becomes U+FFFD.
class Decoder {
 public:
  // REQUIRES: `encoding` was guessed, or has passed the option's check.
  explicit Decoder(absl::string_view encoding, std::string waiting = "");

  // Another that is made from these goes on like this one, unless the encoding has shift states.
  const std::string& encoding() const { return encoding_; }
  const std::string& waiting() const { return waiting_; }

  // Returns `bytes` themselves if there is nothing to change, or else a view that lasts until the
  // next call. A character that is cut off waits for that call.
  absl::string_view Decode(absl::string_view bytes, bool is_last);

 private:
  struct Close {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  void SwitchTo(absl::string_view encoding);
  void PassAscii(bool is_last);
  void Convert(bool is_last);

  std::string encoding_;
  bool is_undecided_ = false;
  size_t unit_ = 1;  // The bytes to skip for a malformed character.
  std::unique_ptr<std::remove_pointer_t<iconv_t>, Close> converter_;
  std::string waiting_;
  std::string decoded_;
};

}  // namespace nes
