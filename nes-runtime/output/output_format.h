// What an output format implements.
#pragma once

#include <memory>
#include <string>

#include "nes-common/data/batch.h"
#include "nes-common/options.h"
#include "nes-common/registry.h"
#include "nes-plan/connector.h"

namespace nes {

// For one schema. Safe for concurrent use.
class OutputFormat {
 public:
  virtual ~OutputFormat() = default;

  // Empty if the format has none.
  virtual std::string Header() const = 0;

  // Appends a record for each row. `arena` is for scratch.
  virtual void Encode(const Batch& batch, Arena& arena, std::string& output) const = 0;
};

struct OutputFormatFactory {
  std::string name;
  std::unique_ptr<OutputFormat> (*create)(const Options& options, const Schema& schema) = nullptr;
};

// Makes a format known to the binder and to workers. Define one as a constant at namespace scope.
struct OutputFormatRegistration {
  OutputFormatRegistration(const Declaration& declaration,
                           decltype(OutputFormatFactory::create) create) {
    DeclareFormat(Direction::kSink, declaration);
    Registry<OutputFormatFactory>::Add({.name = declaration.name, .create = create});
  }
};

}  // namespace nes
