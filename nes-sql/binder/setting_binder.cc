#include "nes-sql/binder/setting_binder.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/registry.h"
#include "nes-common/suggestion.h"

namespace nes::sql {
namespace {

absl::Status CheckGroup(const Setting& setting, absl::Span<const std::string> groups) {
  if (!setting.group) return absl::OkStatus();
  const std::string& group = setting.group->name.spelling;
  if (std::ranges::count(groups, absl::AsciiStrToUpper(group)) > 0) return absl::OkStatus();
  return ErrorAt(setting.group->location, "There is no group of options `%s` here.%s", group,
                 Suggest(group, groups));
}

std::string GroupOf(const Setting& setting) {
  return setting.group ? absl::AsciiStrToUpper(setting.group->name.spelling) : "";
}

absl::StatusOr<const OptionDeclaration*> FindOption(
    const Setting& setting, const std::vector<OptionDeclaration>& declared) {
  std::vector<std::string> names;
  for (const OptionDeclaration& option : declared) {
    if (Sets(setting, option)) return &option;
    names.push_back(option.name);
  }
  const std::string& key = setting.key.name.spelling;
  if (const std::string secret = absl::AsciiStrToLower(key);
      std::ranges::count(names, secret + "_file") > 0) {
    return ErrorAt(
        setting.key.location,
        "A script is stored and shown, so it takes no `%1$s`. Give `%1$s_file` or `%1$s_env`.",
        secret);
  }
  return ErrorAt(setting.key.location, "Unknown option `%s`.%s", key, Suggest(key, names));
}

// The setting for the option called `name`, or null.
const Setting* FindSetting(absl::Span<const Setting> settings,
                           const std::vector<OptionDeclaration>& declared,
                           const std::string& name) {
  const auto option = std::ranges::find(declared, name, &OptionDeclaration::name);
  if (option == declared.end()) return nullptr;
  const auto* found = std::ranges::find_if(
      settings, [&](const Setting& setting) { return Sets(setting, *option); });
  return found == settings.end() ? nullptr : found;
}

// The format comes first, because it declares some of the other options.
absl::StatusOr<const Declaration*> BindFormat(Direction direction, const ConnectorClause& clause,
                                              const Declaration& connector) {
  if (connector.hides_format)
    return ChooseFormat(direction, connector.fixed_options.at("format"), "");
  if (const Setting* format = FindSetting(clause.settings, CommonOptions(direction), "format")) {
    return At(format->value_location, ChooseFormat(direction, format->value, ""));
  }
  if (connector.fixed_options.contains("format")) {
    return ChooseFormat(direction, connector.fixed_options.at("format"), "");
  }
  if (const Setting* path = FindSetting(clause.settings, connector.options, "file_path")) {
    return At(path->value_location,
              ChooseFormat(direction, std::nullopt, path->value.value_or("")));
  }
  return ChooseFormat(direction, std::nullopt, "");
}

absl::StatusOr<Options::Values> BindHosted(const ConnectorClause& clause,
                                           const std::vector<OptionDeclaration>& declared,
                                           absl::Span<const std::string> groups,
                                           absl::Span<const std::string> workers) {
  NES_ASSIGN_OR_RETURN(Options::Values values, BindSettings(clause.settings, declared, groups));
  if (const Setting* host = FindSetting(clause.settings, declared, "host")) {
    NES_RETURN_IF_ERROR(CheckWorkerIsKnown(values["host"], host->value_location, workers));
  }
  return values;
}

}  // namespace

bool Sets(const Setting& setting, const OptionDeclaration& option) {
  const std::string key = absl::AsciiStrToLower(setting.key.name.spelling);
  return key == option.name || std::ranges::count(option.aliases, key) > 0;
}

absl::StatusOr<Options::Values> BindSettings(absl::Span<const Setting> settings,
                                             const std::vector<OptionDeclaration>& declared,
                                             absl::Span<const std::string> groups) {
  Options::Values values;
  // Upstream has some options in two groups, such as a source's and its formatter's.
  std::set<std::pair<std::string, std::string>> seen;
  for (const Setting& setting : settings) {
    NES_RETURN_IF_ERROR(CheckGroup(setting, groups));
    NES_ASSIGN_OR_RETURN(const OptionDeclaration* option, FindOption(setting, declared));
    if (!seen.emplace(GroupOf(setting), option->name).second) {
      return ErrorAt(setting.key.location, "`%s` is set twice. Remove one.", option->name);
    }
    if (!setting.value) {
      return ErrorAt(setting.value_location, "`%s` cannot be NULL. Leave it out.", option->name);
    }
    NES_ASSIGN_OR_RETURN(const std::string value,
                         At(setting.value_location, CheckOption(*option, *setting.value)));
    if (values.emplace(option->name, value).first->second != value) {
      return ErrorAt(setting.key.location, "`%s` is set twice, to different values. Remove one.",
                     option->name);
    }
  }
  return values;
}

absl::Status CheckWorkerIsKnown(const std::string& name, Location location,
                                absl::Span<const std::string> workers) {
  if (std::ranges::count(workers, name) > 0) return absl::OkStatus();
  const std::string remedy =
      workers.empty() ? " Declare it with CREATE WORKER." : Suggest(name, workers);
  return At(location, absl::UnavailableError(absl::StrCat("Unknown worker `", name, "`.", remedy)));
}

absl::StatusOr<Connector> BindConnector(Direction direction, const ConnectorClause& clause,
                                        absl::Span<const std::string> workers) {
  NES_ASSIGN_OR_RETURN(
      const Declaration* connector,
      At(clause.type.location, GetConnector(direction, clause.type.name.spelling)));
  NES_ASSIGN_OR_RETURN(const Declaration* format, BindFormat(direction, clause, *connector));
  if (connector->is_internal || format->is_internal) {
    return ErrorAt(clause.type.location, "`%s` is only for CREATE STREAM. Choose another.",
                   (connector->is_internal ? connector : format)->name);
  }
  const std::vector<OptionDeclaration> declared = AllOptions(direction, *connector, *format);
  const std::vector<std::string> groups =
      direction == Direction::kSource
          ? std::vector<std::string>{"SOURCE", "INPUT_FORMATTER", "PARSER", "TAGS"}
          : std::vector<std::string>{"SINK", "OUTPUT_FORMATTER", "PARSER"};
  NES_ASSIGN_OR_RETURN(Options::Values values, BindHosted(clause, declared, groups, workers));
  return At(clause.type.location, Connector::Make(direction, connector->name, std::move(values)));
}

absl::StatusOr<Engine> BindEngine(Name name, const ConnectorClause& clause,
                                  absl::Span<const std::string> workers) {
  const auto& [type_name, location] = clause.type;
  NES_ASSIGN_OR_RETURN(
      const EngineType* type,
      At(location, Registry<EngineType>::Get(type_name.spelling, "type of engine")));
  NES_ASSIGN_OR_RETURN(Options::Values values,
                       BindHosted(clause, type->options, {"ENGINE"}, workers));
  return At(location, Engine::Make(std::move(name), type->name, std::move(values)));
}

bool NamesFormat(const ConnectorClause& clause) {
  const Setting* path = FindSetting(clause.settings, {{.name = "file_path"}}, "file_path");
  return FindSetting(clause.settings, CommonOptions(Direction::kSource), "format") != nullptr ||
         (path != nullptr && FormatForEnding(path->value.value_or("")));
}

absl::StatusOr<std::optional<Schema>> TakeSchema(ConnectorClause& clause) {
  const auto is_schema = [](const Setting& setting) {
    return absl::EqualsIgnoreCase(setting.key.name.spelling, "schema");
  };
  std::optional<Schema> schema;
  for (const Setting& setting : clause.settings) {
    if (!is_schema(setting)) continue;
    if (schema || !setting.schema) {
      return ErrorAt(setting.value_location, "Give the columns once, as SCHEMA(name TYPE, ...).");
    }
    schema = setting.schema;
  }
  std::erase_if(clause.settings, is_schema);
  return schema;
}

}  // namespace nes::sql
