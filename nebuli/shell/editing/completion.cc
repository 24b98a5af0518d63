#include "nebuli/shell/editing/completion.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nebuli/shell/editing/candidates.h"
#include "nebuli/shell/input/splitter.h"
#include "nes-common/conversion/utf8.h"
#include "nes-sql/syntax/lexer.h"

namespace nes {
namespace {

constexpr size_t kMostListed = 200;

// In upper case, from the last `;` on.
std::vector<std::string> TokensOf(absl::string_view text) {
  std::vector<std::string> words;
  for (const sql::Token& token : sql::Tokenize(text).value_or(std::vector<sql::Token>())) {
    if (token.kind == sql::TokenKind::kSymbol && token.text == ";") {
      words.clear();
    } else if (token.kind != sql::TokenKind::kEnd) {
      words.push_back(token.kind == sql::TokenKind::kString ? "'"
                                                            : absl::AsciiStrToUpper(token.text));
    }
  }
  return words;
}

Completion Choose(absl::string_view typed, const std::set<std::string>& choices) {
  Completion completion{.typed = std::string(typed), .choices = {choices.begin(), choices.end()}};
  absl::string_view shared = choices.empty() ? typed : *choices.begin();
  for (const std::string& choice : choices) {
    const auto differs =
        std::ranges::mismatch(shared, choice, {}, absl::ascii_tolower, absl::ascii_tolower);
    shared = shared.substr(0, differs.in1 - shared.begin());
  }
  // Two names may part in the middle of a character.
  while (Printable(shared) != shared) shared.remove_suffix(1);
  const bool advances = choices.size() == 1 || shared.size() > typed.size();
  completion.replacement = std::string(advances ? shared : typed);
  return completion;
}

Completion CompletePath(absl::string_view path, absl::string_view closer) {
  const std::string folder(path.substr(0, path.rfind('/') + 1));
  const absl::string_view typed = path.substr(folder.size());
  std::set<std::string> choices;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, error), end;
       entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    const bool is_hidden = name[0] == '.' && typed.empty();
    if (is_hidden || !absl::StartsWith(name, typed) || Printable(name) != name) continue;
    choices.insert(absl::StrCat(name, entry->is_directory(error) ? "/" : closer));
  }
  return Choose(typed, choices);
}

// `begin` is where the word begins in `before`.
Completion CompleteWord(absl::string_view before, size_t begin, absl::string_view after,
                        const Vocabulary& vocabulary) {
  const absl::string_view typed = before.substr(begin);
  const Candidates candidates = FindCandidates(
      TokensOf(before.substr(0, begin)), TokensOf(after.substr(0, after.find(';'))), vocabulary);
  std::set<std::string> choices;
  for (const std::string& name : candidates.names) {
    const bool begins_quoted = absl::StartsWithIgnoreCase(name, absl::StrCat("\"", typed));
    if (begins_quoted || absl::StartsWithIgnoreCase(name, typed)) choices.insert(name);
  }
  const bool is_lower = !typed.empty() && absl::ascii_islower(typed.back());
  for (const std::string& keyword : candidates.keywords) {
    if (!absl::StartsWithIgnoreCase(keyword, typed)) continue;
    choices.insert(is_lower ? absl::AsciiStrToLower(keyword) : keyword);
  }
  return Choose(typed, choices);
}

}  // namespace

Completion Complete(absl::string_view before, absl::string_view after,
                    const Vocabulary& vocabulary) {
  Splitter splitter;
  const std::vector<Entry> entries = splitter.Add(absl::StrCat(before, "\n"));
  if (splitter.closer() == "'") return CompletePath(before.substr(before.rfind('\'') + 1), "'");
  if (splitter.closer() == "\"") return CompleteWord(before, before.rfind('"'), after, vocabulary);
  if (!splitter.closer().empty()) return {};
  const bool is_command = splitter.unfinished().text.empty() && !entries.empty() &&
                          entries.back().is_command && absl::EndsWith(before, entries.back().text);
  if (is_command && absl::StartsWithIgnoreCase(entries.back().text, "run ")) {
    return CompletePath(before.substr(before.rfind(' ') + 1), "");
  }
  const auto is_in_word = [&](char character) {
    return absl::ascii_isalnum(character) ||
           absl::StrContains(is_command ? "_-.:" : "_", character);
  };
  size_t begin = before.size();
  while (begin > 0 && is_in_word(before[begin - 1])) --begin;
  return CompleteWord(before, begin, after, vocabulary);
}

std::string ListChoices(const std::vector<std::string>& choices, size_t width) {
  std::vector<absl::string_view> shown;
  size_t column_width = 0;
  for (const absl::string_view choice : absl::MakeConstSpan(choices).subspan(0, kMostListed)) {
    shown.push_back(choice.substr(0, choice.find_last_not_of(" ='") + 1));
    column_width = std::max(column_width, CountCharacters(shown.back()) + 2);
  }
  const size_t columns = std::max<size_t>(width / std::max<size_t>(column_width, 1), 1);
  std::string text;
  for (size_t index = 0; index < shown.size(); ++index) {
    text += Printable(shown[index]);
    if (index + 1 == shown.size()) break;
    const std::string padding(column_width - CountCharacters(shown[index]), ' ');
    text += (index + 1) % columns == 0 ? "\n" : padding;
  }
  if (choices.size() > shown.size()) {
    absl::StrAppend(&text, "\nand ", choices.size() - shown.size(), " more");
  }
  return text;
}

}  // namespace nes
