// Lets a pool know that one of its threads is held up by the outside world.
#pragma once

#include <functional>

namespace nes {

// For the calling thread.
void SetLongWaitHandler(std::function<void()> handler);

// Call it before going on with a wait that has no end in sight. It may be called repeatedly.
void AnnounceLongWait();

}  // namespace nes
