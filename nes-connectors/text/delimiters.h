// The options that say where fields and records end.
#pragma once

#include <string>

#include "absl/status/status.h"

#include "nes-common/options.h"

namespace nes {

OptionDeclaration FieldDelimiterOption();
OptionDeclaration TerminatorOption();

// For another format to accept what upstream's scripts give to every formatter.
OptionDeclaration CsvOnlyOption(std::string name, OptionKind kind);

// What ends a record: one character, or CRLF. Readers go by its last character.
std::string TerminatorOf(const Options& options);

absl::Status CheckDelimitersDiffer(const Options& options);

}  // namespace nes
