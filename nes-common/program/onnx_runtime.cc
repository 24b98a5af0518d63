#include "nes-common/program/onnx_runtime.h"

#include <cstdlib>
#include <filesystem>

namespace nes {

std::optional<std::string> FindOnnxRuntime() {
  std::string path = NES_ONNX_RUNTIME_FILE;
  if (path.empty()) return std::nullopt;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing changes the environment.
  if (const char* const named = std::getenv("NES_ONNX_RUNTIME")) path = named;
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
  return std::filesystem::absolute(path, error);
}

}  // namespace nes
