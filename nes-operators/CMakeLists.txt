set(left_out inference/onnx)
if(onnx_runtime_file)
  set(left_out inference/without_onnx)
  set_source_files_properties(inference/onnx/onnx_session.cc PROPERTIES
    COMPILE_OPTIONS "-isystem;${ONNX_RUNTIME_INCLUDE_DIR}")
endif()

nes_library(operators PUBLIC nes::runtime PRIVATE absl::int128 absl::node_hash_map WITHOUT ${left_out})
