add_executable(direct-inference main.cc)
target_include_directories(direct-inference SYSTEM PRIVATE ${ONNX_RUNTIME_INCLUDE_DIR})
target_link_libraries(direct-inference PRIVATE ${ONNX_RUNTIME_LIBRARY} absl::strings Threads::Threads)
