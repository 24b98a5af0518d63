// What the sources and sinks of all tables declare alike. `own` are the connector's further
// options.
#pragma once

#include <string>
#include <vector>

#include "nes-plan/connector.h"

namespace nes {

Declaration DeclareTableSource(std::string name, std::string summary,
                               const std::vector<OptionDeclaration>& own);
Declaration DeclareTableSink(std::string name, std::string summary,
                             const std::vector<OptionDeclaration>& own);

inline bool ReadsInserts(const Options& options) {
  return options.GetText(kTableRows) == "inserted";
}

}  // namespace nes
