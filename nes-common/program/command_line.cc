#include "nes-common/program/command_line.h"

#include <memory>
#include <string>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "yaml-cpp/yaml.h"

#include "nes-common/options.h"
#include "nes-common/program/plugins.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

std::vector<std::string> FlagNames(const CLI::App& program, const std::string& prefix) {
  std::vector<std::string> names;
  for (const CLI::Option* option : program.get_options()) {
    if (option->get_group().empty()) continue;  // Hidden.
    for (const std::string& name : option->get_lnames()) names.push_back(prefix + name);
  }
  return names;
}

// CLI11 reports errors by exceptions, so this adapter does too.
class YamlConfig final : public CLI::ConfigBase {
 public:
  explicit YamlConfig(const CLI::App& program) : program_(program) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    try {
      const YAML::Node root = YAML::Load(input);
      if (!root.IsMap() && !root.IsNull()) Refuse(root, "Expected lines of `setting: value`.");
      std::vector<CLI::ConfigItem> items;
      for (const auto& entry : root) {
        const CLI::ConfigItem item = ReadItem(entry.first, entry.second);
        if (std::ranges::count(items, item.name, &CLI::ConfigItem::name) > 0) {
          Refuse(entry.first, absl::StrCat("`", item.name, "` is set twice. Remove one."));
        }
        if (!item.inputs.empty()) items.push_back(item);
      }
      return items;
    } catch (const YAML::Exception& error) {
      const auto path = program_.get_config_ptr()->as<std::string>();
      throw CLI::ConfigError(absl::StrFormat("%s:%d:%d: %s", path, error.mark.line + 1,
                                             error.mark.column + 1, error.msg));
    }
  }

 private:
  [[noreturn]] static void Refuse(const YAML::Node& node, const std::string& reason) {
    throw YAML::Exception(node.Mark(), reason);
  }

  CLI::ConfigItem ReadItem(const YAML::Node& key, const YAML::Node& value) const {
    CLI::ConfigItem item;
    item.name = absl::StrReplaceAll(key.Scalar(), {{"_", "-"}});
    const CLI::Option* option = program_.get_option_no_throw("--" + item.name);
    if (option == nullptr || !option->get_configurable()) {
      Refuse(key, absl::StrCat("Unknown setting ", Excerpt(key.Scalar()), ".",
                               Suggest(item.name, FlagNames(program_, ""))));
    }
    if (value.IsScalar()) {
      item.inputs = {value.Scalar()};
    } else if (value.IsSequence() && option->get_items_expected_max() > 1) {
      item.inputs = value.as<std::vector<std::string>>();
    } else {
      Refuse(key, absl::StrCat("Give `", item.name, "` one value."));
    }
    return item;
  }

  const CLI::App& program_;
};

// For an argument that nothing takes, which CLI11 may report as something else being missing.
std::optional<absl::Status> ExplainStrayArgument(const CLI::App& program) {
  const std::vector<std::string> stray = program.remaining(/*recurse=*/true);
  if (stray.empty()) return std::nullopt;
  const std::vector<CLI::App*> chosen = program.get_subcommands();
  std::vector<std::string> candidates;
  if (stray[0].starts_with('-')) {
    candidates = FlagNames(chosen.empty() ? program : *chosen[0], "--");
  } else if (chosen.empty()) {
    for (const CLI::App* command : program.get_subcommands({})) {
      candidates.push_back(command->get_name());
    }
  }
  return InvalidInput("Unexpected argument %s.%s", Excerpt(stray[0]),
                      Suggest(stray[0], candidates));
}

}  // namespace

void AddConfigFlag(CLI::App& program) {
  program.set_config("--config", "", "Read these settings from a YAML file")->type_name("FILE");
  program.config_formatter(std::make_shared<YamlConfig>(program));
}

void AddPluginFlag(CLI::App& program) {
  const auto load = [](const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      if (const absl::Status loaded = LoadPlugin(path); !loaded.ok())
        throw CLI::ValidationError(std::string(loaded.message()));
    }
  };
  program
      .add_option_function<std::vector<std::string>>("--plugin", load,
                                                     "A plugin to load; may repeat")
      ->type_name("FILE.so")
      ->allow_extra_args(false);
}

void AddSecurityFlags(CLI::App& program, const std::string& holder, std::string& credentials,
                      bool& is_insecure) {
  CLI::Option* const secure =
      program
          .add_option("--credentials", credentials,
                      "Use TLS, with the " + holder + "'s folder from `nebuli certs`")
          ->type_name("DIR")
          ->check(CLI::Validator(CLI::ExistingDirectory).description(""));
  program.add_flag("--insecure", is_insecure, "Go beyond loopback without TLS or credentials")
      ->excludes(secure);
}

void AddWebFlags(CLI::App& program, WebFlags& flags) {
  CLI::Option* const http =
      program.add_option("--http", flags.address, "Serve the dashboard, REST and /metrics there")
          ->type_name("[HOST:]PORT");
  program
      .add_option("--allow-origin", flags.origins, "A site whose pages may use them; may repeat")
      ->type_name("URL")
      ->allow_extra_args(false)
      ->needs(http);
  program.add_option("--pages", flags.pages, "Also serve this folder, at /pages/")
      ->type_name("DIR")
      ->needs(http);
}

void AddSizeFlag(CLI::App& program, const std::string& name, uint64_t& bytes,
                 const std::string& summary) {
  const auto spell_in_bytes = [](std::string& text) {
    const absl::StatusOr<std::string> checked =
        CheckOption({.name = "SIZE", .kind = OptionKind::kBytes}, text);
    text = checked.value_or(text);
    return std::string(checked.status().message());
  };
  program.add_option(name, bytes, summary)
      ->transform(CLI::Validator(spell_in_bytes, ""))
      ->type_name("SIZE");
}

std::optional<int> ParseCommandLine(CLI::App& program, int count, char** arguments) {
  try {
    program.parse(count, arguments);
    return std::nullopt;
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    const absl::Status cause =
        ExplainStrayArgument(program).value_or(absl::InvalidArgumentError(error.what()));
    return ExitStatusFor(
        InvalidInput("%s\nRun `%s --help` for more.", cause.message(), program.get_name()));
  }
}

int ExitStatusFor(const absl::Status& status) {
  if (status.ok()) return 0;
  absl::FPrintF(stderr, "error: %s\n", status.message());
  return 1;
}

}  // namespace nes
