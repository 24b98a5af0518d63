#include "nes-plan/operators/infer.h"

#include "nes-plan/operators/apply.h"

namespace nes::plan {

Schema Infer::Output(const Schema& input) const {
  return Apply{.function = &model->declaration}.Output(input);
}

bool Infer::Suits(const Schema& input) const {
  return Apply{.function = &model->declaration}.Suits(input);
}

}  // namespace nes::plan
