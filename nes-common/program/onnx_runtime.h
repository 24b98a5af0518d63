#pragma once

#include <optional>
#include <string>

namespace nes {

// Its name among a worker's plugins, by which placement finds the workers that have it.
inline constexpr const char* kOnnxRuntime = "ONNX Runtime";

// The library's file: what NES_ONNX_RUNTIME names, or else the one that the build found. Nothing if
// that does not exist, or if the build had no ONNX Runtime. It is not loaded, which takes long.
std::optional<std::string> FindOnnxRuntime();

}  // namespace nes
