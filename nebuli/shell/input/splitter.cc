#include "nebuli/shell/input/splitter.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

// Also what only looks like one, so that it is answered at once rather than left waiting for `;`.
bool BeginsCommand(absl::string_view text) {
  if (absl::StrContains("\\.?:", text[0])) return true;
  const std::string word = absl::AsciiStrToLower(text.substr(0, text.find_first_of(" \t\r\n;")));
  return word == "nebuli" || ClosestMatch(word, CommandNames()).has_value();
}

}  // namespace

std::vector<std::string> CommandNames() {
  return {"status", "stop", "tail", "topology", "move", "drain",
          "retire", "run",  "help", "quit",     "exit"};
}

std::vector<Entry> Splitter::Add(absl::string_view line) {
  std::vector<Entry> entries;
  if (lines_ == 0) absl::ConsumePrefix(&line, kByteOrderMark);
  while (!line.empty()) {
    const bool is_outside = closer_.empty();
    const bool is_filler = !is_outside || absl::ascii_isspace(line[0]) ||
                           absl::StartsWith(line, "--") || absl::StartsWith(line, "/*");
    if (!has_content_ && !is_filler && line[0] != ';') {
      has_content_ = true;
      if (BeginsCommand(line)) entry_ = {.is_command = true};
    }
    if (entry_.text.empty()) entry_.lines_before = lines_;
    if (is_outside && (line[0] == ';' || (entry_.is_command && line[0] == '\n'))) {
      if (!entry_.is_command) entry_.text += ';';
      if (has_content_) entries.push_back(entry_);
      TakeUnfinished();
      line.remove_prefix(1);
      continue;
    }
    const size_t length = entry_.is_command ? 1 : Scan(line);
    entry_.text.append(line.data(), length);
    line.remove_prefix(length);
  }
  if (!has_content_ && closer_.empty()) TakeUnfinished();
  ++lines_;
  return entries;
}

size_t Splitter::Scan(absl::string_view rest) {
  if (!closer_.empty()) {
    if (closer_ == "'" && rest[0] == '\\') return std::min<size_t>(2, rest.size());
    // A doubled quote closes and opens again, which comes to the same.
    return absl::StartsWith(rest, closer_) ? std::exchange(closer_, {}).size() : 1;
  }
  if (absl::StartsWith(rest, "--")) return std::min(rest.find_first_of("\r\n"), rest.size());
  if (absl::StartsWith(rest, "/*")) {
    closer_ = "*/";
    return 2;
  }
  for (const char* quote : {"'", "\"", "`"}) {
    if (rest[0] == *quote) closer_ = quote;
  }
  return 1;
}

Entry Splitter::TakeUnfinished() {
  has_content_ = false;
  closer_ = {};
  return std::exchange(entry_, {});
}

}  // namespace nes
