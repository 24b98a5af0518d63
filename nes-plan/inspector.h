// What only a source's own worker can tell the planner: its files, and what they look like.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/data/schema.h"
#include "nes-plan/connector.h"

namespace nes {

struct InspectionRequest {
  Connector connector;
  std::optional<Schema> schema;  // Without one, it is to be inferred.
  bool wants_guesses = false;
  bool may_choose_format = false;  // Neither an option nor a file's ending has named it.
  // Unless it is 0, all that is wanted is the content of the file, which may have so many bytes.
  size_t most_content = 0;

  bool operator==(const InspectionRequest&) const = default;
};

struct Inspection {
  // One file of a glob, or else the whole source.
  struct Part {
    Connector connector;  // With the options that an inferred schema needs.
    // What detection has found, each as the option that would say so. Only if they were wanted.
    std::vector<std::string> guesses;
    bool is_shared = false;  // Queries read it together.
  };

  std::string worker;
  Schema schema;
  std::vector<Part> parts;
  std::string content;
};

class Inspector {
 public:
  virtual ~Inspector() = default;

  // May wait for a live source's first rows. Unavailable if the worker has yet to register.
  virtual absl::StatusOr<Inspection> Inspect(const InspectionRequest& request) = 0;
};

}  // namespace nes
