#include "nes-common/program/long_wait.h"

#include <utility>

namespace nes {
namespace {

thread_local std::function<void()> own_handler;

}  // namespace

void SetLongWaitHandler(std::function<void()> handler) { own_handler = std::move(handler); }

void AnnounceLongWait() {
  if (own_handler) own_handler();
}

}  // namespace nes
