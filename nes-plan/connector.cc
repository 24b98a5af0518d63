#include "nes-plan/connector.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "nes-common/registry.h"
#include "nes-common/time/duration.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

// Four registries, told apart by their entries' types.
struct SourceType : Declaration {};
struct SinkType : Declaration {};
struct InputFormatType : Declaration {};
struct OutputFormatType : Declaration {};

template <typename Entry>
std::vector<const Declaration*> AllOf() {
  std::vector<const Entry*> entries = Registry<Entry>::All();
  std::erase_if(entries, std::mem_fn(&Declaration::is_internal));
  return {entries.begin(), entries.end()};
}

// No internal one is suggested.
template <typename Entry>
absl::StatusOr<const Declaration*> Get(absl::string_view name, absl::string_view kind) {
  if (const Entry* entry = Registry<Entry>::Find(name)) return entry;
  std::vector<std::string> names;
  for (const Declaration* offered : AllOf<Entry>()) names.push_back(offered->name);
  return InvalidInput("Unknown %s `%s`.%s", kind, name, Suggest(name, names));
}

absl::Status AddFixedOptions(const Declaration& connector, Options::Values& given) {
  for (const auto& [name, value] : connector.fixed_options) {
    if (!absl::EqualsIgnoreCase(given.emplace(name, value).first->second, value)) {
      return InvalidInput("%s always has %s = %s. Leave that option out.", connector.name, name,
                          Excerpt(value));
    }
  }
  return absl::OkStatus();
}

}  // namespace

void DeclareConnector(Direction direction, Declaration declaration) {
  if (direction == Direction::kSource) {
    Registry<SourceType>::Add({std::move(declaration)});
  } else {
    Registry<SinkType>::Add({std::move(declaration)});
  }
}

void DeclareFormat(Direction direction, Declaration declaration) {
  if (direction == Direction::kSource) {
    Registry<InputFormatType>::Add({std::move(declaration)});
  } else {
    Registry<OutputFormatType>::Add({std::move(declaration)});
  }
}

std::vector<const Declaration*> DeclaredConnectors(Direction direction) {
  return direction == Direction::kSource ? AllOf<SourceType>() : AllOf<SinkType>();
}

std::vector<const Declaration*> DeclaredFormats(Direction direction) {
  return direction == Direction::kSource ? AllOf<InputFormatType>() : AllOf<OutputFormatType>();
}

absl::StatusOr<const Declaration*> GetConnector(Direction direction, absl::string_view name) {
  if (direction == Direction::kSource) return Get<SourceType>(name, "type of source");
  return Get<SinkType>(name, "type of sink");
}

// A file's ending means the same in both directions, even if the format serves only one.
std::optional<std::string> FormatForEnding(absl::string_view path) {
  const std::string lower_case = absl::AsciiStrToLower(path);
  const absl::string_view unpacked = absl::StripSuffix(lower_case, ".gz");
  for (const Direction direction : {Direction::kSource, Direction::kSink}) {
    for (const Declaration* format : DeclaredFormats(direction)) {
      for (const std::string& ending : format->file_endings) {
        if (absl::EndsWith(unpacked, ending)) return format->name;
      }
    }
  }
  return std::nullopt;
}

absl::StatusOr<const Declaration*> ChooseFormat(Direction direction,
                                                const std::optional<std::string>& name,
                                                absl::string_view path) {
  const std::string chosen = name ? *name : FormatForEnding(path).value_or("CSV");
  if (direction == Direction::kSource) return Get<InputFormatType>(chosen, "input format");
  return Get<OutputFormatType>(chosen, "output format");
}

OptionDeclaration HintOption(std::string name, OptionKind kind) {
  return {.name = std::move(name),
          .kind = kind,
          .summary = "A tuning hint in upstream's scripts. It changes nothing."};
}

OptionDeclaration PollIntervalOption(std::string summary) {
  const auto check = [](absl::string_view value) {
    const absl::Duration interval = ParseDuration(value).value();
    if (interval >= absl::Milliseconds(1) && interval <= absl::Hours(24 * 366))
      return absl::OkStatus();
    return InvalidInput("`%s` must be from '1 MS' to '366 DAYS'.", kPollInterval);
  };
  return {.name = kPollInterval,
          .kind = OptionKind::kDuration,
          .summary = std::move(summary),
          .check = check};
}

OptionDeclaration TableRefreshOption() {
  const auto check = [](absl::string_view value) {
    if (ParseDuration(value).value() >= absl::Milliseconds(10)) return absl::OkStatus();
    return InvalidInput("`refresh` must be at least '10 MS'.");
  };
  return {.name = "refresh",
          .kind = OptionKind::kDuration,
          .default_value = "10 SEC",
          .summary =
              "How long a join keeps the table's rows before it reads them again, or 'unbounded'.",
          .check = check};
}

std::vector<OptionDeclaration> CommonOptions(Direction direction) {
  std::vector<OptionDeclaration> options = {
      {.name = "host",
       .summary =
           "The worker that it runs on. Default: the cloud worker at the end of the routes."},
      {.name = "format",
       .aliases = {"type", "input_format", "output_format"},
       .summary = "The name of a format. Default: by the file's ending, else CSV."},
  };
  if (direction == Direction::kSink) return options;
  options.push_back({.name = "on_error",
                     .kind = OptionKind::kChoice,
                     .choices = {"fail", "skip"},
                     .summary = "What a bad record does. Default: skip on a live source with "
                                "declared columns, else fail."});
  options.push_back({.name = "rejects",
                     .summary = "A file for the bad, late and future records, as JSON with their "
                                "reasons. It is emptied when the query starts."});
  options.push_back({.name = "rejects_size",
                     .kind = OptionKind::kBytes,
                     .default_value = "67108864",
                     .summary = "The most that is written there."});
  options.push_back({.name = "max_delay",
                     .kind = OptionKind::kDuration,
                     .summary = "How far a row's time may lie behind the greatest one so far, or "
                                "'unbounded'. Default: 0 for files, '1 SEC' if live."});
  options.push_back({.name = "idle_timeout",
                     .kind = OptionKind::kDuration,
                     .summary = "After this long without a row, a live source stops holding back "
                                "windows. Default: never."});
  options.push_back(
      {.name = "max_clock_skew",
       .kind = OptionKind::kDuration,
       .summary = "A row whose time for a window is further ahead of its worker's clock is left "
                  "out, and moves no watermark. Default: no limit."});
  options.push_back({.name = "expected_rate",
                     .kind = OptionKind::kNumber,
                     .summary = "The rows a second that placement reckons with. Default: as last "
                                "measured, else 1000."});
  options.push_back(HintOption("max_inflight_buffers", OptionKind::kCount));
  return options;
}

std::vector<OptionDeclaration> AllOptions(Direction direction, const Declaration& connector,
                                          const Declaration& format) {
  std::vector<OptionDeclaration> options = connector.options;
  for (OptionDeclaration& common : CommonOptions(direction)) {
    if (!connector.hides_format || common.name != "format") options.push_back(std::move(common));
  }
  if (!connector.hides_format)
    options.insert(options.end(), format.options.begin(), format.options.end());
  return options;
}

absl::StatusOr<size_t> FindNamedColumn(absl::string_view name, const Schema& schema) {
  const std::vector<Name> names = NamesOf(schema);
  const std::vector<size_t> matches = MatchName({std::string(name), /*quoted=*/true}, names);
  if (!matches.empty()) return matches.front();
  return InvalidInput("There is no column %s.%s", Excerpt(name), Suggest(name, Spellings(names)));
}

absl::StatusOr<std::vector<size_t>> FindListedColumns(const Options& options,
                                                      const std::string& option,
                                                      const Schema& schema) {
  std::vector<size_t> columns;
  if (!options.Has(option)) return columns;
  for (const absl::string_view name : absl::StrSplit(options.GetText(option), ',')) {
    const absl::StatusOr<size_t> column = FindNamedColumn(absl::StripAsciiWhitespace(name), schema);
    NES_RETURN_IF_ERROR(WithContext(column.status(), absl::StrCat("For `", option, "`")));
    columns.push_back(*column);
  }
  return columns;
}

absl::StatusOr<Connector> Connector::Make(Direction direction, absl::string_view type,
                                          Options::Values given) {
  NES_ASSIGN_OR_RETURN(const Declaration* connector, GetConnector(direction, type));
  NES_RETURN_IF_ERROR(AddFixedOptions(*connector, given));
  const auto format_name = given.contains("format") ? std::optional(given["format"]) : std::nullopt;
  const std::string path = given.contains("file_path") ? given["file_path"] : "";
  NES_ASSIGN_OR_RETURN(const Declaration* format, ChooseFormat(direction, format_name, path));
  given["format"] = format->name;
  Declaration unveiled = *connector;
  unveiled.hides_format = false;
  NES_ASSIGN_OR_RETURN(Options options,
                       Options::Make(AllOptions(direction, unveiled, *format), std::move(given)));
  if (connector->framing == Framing::kMessages && options.Has("encoding"))
    return InvalidInput("Messages are read as UTF-8, so leave out `encoding`.");
  for (const Declaration* part : {connector, format}) {
    if (part->check_options != nullptr) NES_RETURN_IF_ERROR(part->check_options(options));
  }
  return Connector{.type = connector->name, .options = std::move(options)};
}

Options::Values Connector::Identity(bool and_format) const {
  Options::Values identity = {{"", type}};
  const auto add = [&](const Declaration& part) {
    for (const OptionDeclaration& option : part.options) {
      if (options.Has(option.name)) identity[option.name] = options.GetText(option.name);
    }
  };
  add(declaration());
  if (identity.contains(kPollInterval)) identity[kPollInterval].clear();
  if (and_format) {
    identity["format"] = format();
    add(*ChooseFormat(Direction::kSource, format(), "").value());
  }
  return identity;
}

bool Connector::HasParts() const {
  const Declaration* declaration = Registry<SourceType>::Find(type);
  return declaration != nullptr && declaration->has_parts != nullptr &&
         declaration->has_parts(options);
}

const Declaration& Connector::declaration() const {
  return *GetConnector(Direction::kSource, type).value();
}

std::vector<std::string> Connector::AttributeNames() const {
  const auto list = declaration().attribute_columns;
  return list == nullptr ? std::vector<std::string>() : list(options);
}

absl::StatusOr<std::vector<size_t>> Connector::FindAttributeColumns(const Schema& schema) const {
  std::vector<size_t> columns;
  for (const std::string& name : AttributeNames()) {
    const absl::StatusOr<size_t> column = FindNamedColumn(name, schema);
    NES_RETURN_IF_ERROR(WithContext(column.status(), absl::StrCat("For the ", type, " source")));
    if (std::ranges::count(columns, *column) > 0)
      return InvalidInput("The options fill `%s` twice. Name another column.", name);
    if (IsNested(schema[*column].type))
      return InvalidInput("`%s` is filled with plain values. Declare it as TEXT.", name);
    columns.push_back(*column);
  }
  if (columns.size() < schema.size()) return columns;
  return InvalidInput("No column is left for what the messages say. Declare one.");
}

absl::StatusOr<Connector> Connector::With(Direction direction, Options::Values changed) const {
  changed.insert(options.values().begin(), options.values().end());
  return Make(direction, type, std::move(changed));
}

absl::Status Connector::CheckColumns(const Schema& schema) const {
  NES_RETURN_IF_ERROR(FindListedColumns(options, kDeduplicateBy, schema).status());
  if (const auto check = declaration().check_columns) NES_RETURN_IF_ERROR(check(options, schema));

  NES_ASSIGN_OR_RETURN(const std::vector<size_t> attributes, FindAttributeColumns(schema));
  Schema formatted;
  for (size_t column = 0; column < schema.size(); ++column) {
    if (std::ranges::count(attributes, column) == 0) formatted.push_back(schema[column]);
  }
  const auto check = Registry<InputFormatType>::Find(format())->check_columns;
  return check == nullptr ? absl::OkStatus() : check(options, formatted);
}

}  // namespace nes
