#pragma once

#include <vector>

#include "nes-common/options.h"
#include "nes-connectors/network/dialer.h"

namespace nes {

// The server's address, for the source and the sink.
std::vector<OptionDeclaration> TcpServerOptions();

DialTarget TargetOf(const Options& options);

}  // namespace nes
