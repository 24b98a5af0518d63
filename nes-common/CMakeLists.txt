nes_library(common REGISTERS
  PUBLIC absl::any_invocable absl::btree absl::cleanup absl::cord absl::flat_hash_map absl::flat_hash_set
         absl::function_ref absl::inlined_vector absl::span absl::status absl::statusor absl::str_format absl::strings
         absl::time Threads::Threads
  PRIVATE absl::int128 CLI11::CLI11 dragonbox::dragonbox FastFloat::fast_float hwy::hwy simdjson::simdjson
          spdlog::spdlog yaml-cpp::yaml-cpp)
set_source_files_properties(program/onnx_runtime.cc PROPERTIES
  COMPILE_DEFINITIONS NES_ONNX_RUNTIME_FILE="${onnx_runtime_file}")
