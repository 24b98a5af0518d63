#include "nes-coordinator/planning/source_description.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/suggestion.h"
#include "nes-sql/definition_text.h"

namespace nes {
namespace {

constexpr size_t kMostDescribed = 5;

struct PlacedSource {
  const plan::Source* source;
  std::string worker;
};

void CollectFiles(const Plan& plan, const std::string& worker, std::vector<PlacedSource>& files) {
  for (const Plan& input : plan.inputs()) CollectFiles(input, worker, files);
  const auto* source = plan.As<plan::Source>();
  if (source == nullptr || !source->connector.options.Has("file_path")) return;
  const auto is_same = [&](const PlacedSource& other) {
    return other.worker == worker && other.source->connector == source->connector;
  };
  const size_t compared = std::min(files.size(), kMostDescribed);
  if (std::ranges::none_of(absl::MakeSpan(files).first(compared), is_same))
    files.push_back({source, worker});
}

std::string Describe(const PlacedSource& placed, const AskWorker& ask) {
  const plan::Source& source = *placed.source;
  std::string text = absl::StrCat("  ", Excerpt(source.connector.options.GetText("file_path")),
                                  " on ", placed.worker, ": ");
  InspectionRequest request{.connector = source.connector, .wants_guesses = true};
  if (!source.is_inferred) request.schema = source.schema;
  const absl::StatusOr<Inspection> inspection = ask(placed.worker, request);
  if (!inspection.ok())
    return absl::StrCat(text, "nothing yet. ", inspection.status().message(), "\n");
  const std::vector<std::string>& guesses = inspection->parts.front().guesses;
  absl::StrAppend(&text, guesses.empty() ? "nothing yet" : Printable(absl::StrJoin(guesses, ", ")),
                  "\n");
  if (source.is_inferred)
    absl::StrAppend(&text, "    with the columns ", Printable(sql::ToSql(source.schema)), "\n");
  return text;
}

// After the file, as far as that gives a plain name.
Name NameFor(const Connector& connector) {
  const std::filesystem::path path =
      connector.options.Has("file_path") ? connector.options.GetText("file_path") : "";
  std::string name;
  for (const char byte : path.filename().string()) {
    if (byte == '.' || byte == '*' || byte == '?' || byte == '[') break;
    name += absl::ascii_isalnum(byte) ? absl::ascii_tolower(byte) : '_';
  }
  name.erase(name.find_last_not_of('_') + 1);
  return {name.empty() || !absl::ascii_isalpha(name[0]) ? "readings" : name};
}

}  // namespace

std::string DescribeDetection(const std::vector<Plan>& fragments, const AskWorker& ask) {
  std::vector<PlacedSource> files;
  for (const Plan& fragment : fragments) CollectFiles(fragment, fragment.worker(), files);
  std::string text;
  for (const PlacedSource& file : absl::MakeSpan(files).subspan(0, kMostDescribed))
    text += Describe(file, ask);
  if (files.size() > kMostDescribed)
    absl::StrAppend(&text, "  and ", files.size() - kMostDescribed, " more\n");
  return text;
}

std::string WriteDefinitions(const Connector& given, const Inspection& inspection) {
  const Inspection::Part& first = inspection.parts.front();
  Options::Values options = first.connector.options.values();
  if (given.options.Has("file_path")) options["file_path"] = given.options.GetText("file_path");
  const Connector connector =
      Connector::Make(Direction::kSource, given.type, options).value_or(given);
  const std::string name = sql::ToSql(NameFor(given));

  std::vector<std::string> columns;
  columns.reserve(inspection.schema.size());
  for (const Column& column : inspection.schema) columns.push_back(sql::ToSql(Schema{column}));
  std::string text = absl::StrCat("CREATE LOGICAL SOURCE ", name, "(\n  ",
                                  absl::StrJoin(columns, ",\n  "), ");\n");
  absl::StrAppend(&text, "CREATE PHYSICAL SOURCE FOR ", name, " TYPE ", connector.type, "\n  SET(",
                  sql::OptionsToSql(PhysicalSource{.connector = connector}, inspection.schema));
  if (!given.host().empty())
    absl::StrAppend(&text, ", host = ", Constant::OfText(given.host()).ToString());
  text += ");\n";
  if (inspection.parts.size() > 1)
    absl::StrAppend(&text, "-- The pattern matches ", inspection.parts.size(),
                    " files. In the first:\n");
  for (const std::string& guess : first.guesses)
    absl::StrAppend(&text, "-- detected: ", Printable(guess), "\n");
  return text;
}

}  // namespace nes
