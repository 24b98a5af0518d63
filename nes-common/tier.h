#pragma once

#include <string>
#include <vector>

namespace nes {

// The levels of a deployment, from the devices up.
inline std::vector<std::string> TierNames() { return {"sensor", "fog", "cloud"}; }

}  // namespace nes
