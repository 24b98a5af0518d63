#include "nebuli/describe.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

#include "nebuli/feedback/messages.h"
#include "nebuli/output/result_printer.h"
#include "nes-common/file/file_descriptor.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

constexpr int kRowsShown = 5;

// In SQL's text a backslash shields the next character, and there is no way to write one that
// doesn't.
absl::StatusOr<std::string> ToLiteral(absl::string_view text) {
  if (absl::EndsWith(text, "\\") || absl::StrContains(text, "\\'")) {
    return InvalidInput("SQL cannot spell %s, with its backslash before a quote or at the end.",
                        Excerpt(text));
  }
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "''"}}), "'");
}

absl::StatusOr<std::string> ToInlineSource(const std::string& path,
                                           const std::vector<std::string>& options) {
  if (options.empty()) return ToLiteral(path);
  NES_ASSIGN_OR_RETURN(const std::string file, ToLiteral(path));
  std::string source = "File(file_path = " + file;
  for (const absl::string_view option : options) {
    const absl::string_view name = option.substr(0, option.find('='));
    const bool is_plain = std::ranges::all_of(
        name, [](char byte) { return absl::ascii_isalpha(byte) || byte == '_'; });
    if (name.empty() || name.size() == option.size() || !is_plain) {
      return InvalidInput("--set takes NAME=VALUE, such as decimal_mark=, and not %s.",
                          Excerpt(option));
    }
    NES_ASSIGN_OR_RETURN(const std::string value, ToLiteral(option.substr(name.size() + 1)));
    absl::StrAppend(&source, ", ", name, " = ", value);
  }
  return source + ")";
}

}  // namespace

absl::Status DescribeFile(const Client& client, const std::string& path,
                          const std::vector<std::string>& options) {
  NES_ASSIGN_OR_RETURN(const std::string source, ToInlineSource(path, options));
  proto::Script script;
  proto::Script::Part& part = *script.add_parts();
  part.set_origin("<command line>");
  part.set_sql(
      absl::StrCat("DESCRIBE ", source, ";\nSELECT * FROM ", source, " LIMIT ", kRowsShown));
  NES_ASSIGN_OR_RETURN(const proto::Submission submission, client.Submit(script));
  if (submission.answers().empty() || submission.queries().empty()) {
    return absl::InternalError("The coordinator has not answered DESCRIBE.");
  }
  const std::string& query = submission.queries(0).name();
  NES_ASSIGN_OR_RETURN(const std::string table, TabulateResults(client, query));
  std::string text = submission.answers(0).explanation() + "\n";
  for (const absl::string_view line : absl::StrSplit(table, '\n', absl::SkipEmpty()))
    absl::StrAppend(&text, "-- ", line, "\n");
  NES_RETURN_IF_ERROR(WriteToStandardOutput(text));
  NES_ASSIGN_OR_RETURN(const proto::QueryStatus ended, client.Wait(query));
  return Conclude(ended, /*summarizes=*/false);
}

}  // namespace nes
