#pragma once

#include <memory>

#include "nes-plan/model.h"

namespace nes::plan {

// Runs a model on its input's first columns, which are the model's input. It yields the model's
// output, an ordinal, and the other columns.
struct Infer {
  std::shared_ptr<const Model> model;

  Schema Output(const Schema& input) const;
  bool Suits(const Schema& input) const;
};

}  // namespace nes::plan
