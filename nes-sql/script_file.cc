#include "nes-sql/script_file.h"

#include "absl/strings/str_cat.h"

#include "nes-sql/syntax/parser.h"
#include "nes-sql/yaml/script.h"

namespace nes::sql {

absl::StatusOr<ScriptFile> ScriptFile::Read(Source source) {
  ScriptFile file(std::move(source));
  if (const absl::Status status = file.Parse(); !status.ok()) return file.Locate(status);
  return file;
}

absl::Status ScriptFile::Parse() {
  if (!source_.is_yaml) {
    NES_ASSIGN_OR_RETURN(statements_, sql::Parse(source_.text));
    return absl::OkStatus();
  }
  NES_ASSIGN_OR_RETURN(yaml::Script script, yaml::ReadScript(source_.text, embedded_));
  statements_ = std::move(script.statements);
  for (const std::string& note : script.notes) {
    notes_.push_back(absl::StrCat(source_.origin, ": ", note));
  }
  return absl::OkStatus();
}

absl::Status ScriptFile::Locate(const absl::Status& error) const {
  const std::optional<Location> location = LocationOf(error);
  return ShowLocation(location ? MoveTo(embedded_.InFile(*location), error) : error, source_.origin,
                      source_.text, source_.lines_before);
}

}  // namespace nes::sql
