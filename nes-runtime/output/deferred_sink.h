#pragma once

#include <memory>

#include "nes-runtime/output/opened_sink.h"

namespace nes {

// Opens the real sink as it starts or resumes, and waits a few seconds if that is still in use.
// REQUIRES: the real one does not discard rows.
std::unique_ptr<Sink> MakeDeferredSink(SinkOpener open);

}  // namespace nes
