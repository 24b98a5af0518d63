# Everything comes from the distribution; scripts/packages.sh names the packages.
find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(dragonbox CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)  # Debian 12 has no CMake package for it.
find_package(PkgConfig REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(MLIR CONFIG REQUIRED PATHS /usr/lib/llvm-19/lib/cmake/mlir)

# Debian names this solver by a path that a sysroot cannot move. Nothing that we call uses it.
get_target_property(llvm_support_needs LLVMSupport INTERFACE_LINK_LIBRARIES)
list(FILTER llvm_support_needs EXCLUDE REGEX libz3)
set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${llvm_support_needs}")

# yaml-cpp 0.8 moved its target into a namespace.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# Only the headers of these are needed: their libraries are loaded on first use.
find_path(SPNG_INCLUDE_DIR spng.h REQUIRED)
find_path(TURBOJPEG_INCLUDE_DIR turbojpeg.h REQUIRED)
find_path(KISSFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)

# Without ONNX Runtime, all but inference works. scripts/build may have put it in the cache folder.
set(cache_folder $ENV{HOME}/.cache)
if(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(cache_folder $ENV{XDG_CACHE_HOME})
endif()
set(own_onnx_runtime ${cache_folder}/nebulastream/onnxruntime-cpp-1.20.1)
find_path(ONNX_RUNTIME_INCLUDE_DIR onnxruntime_c_api.h PATHS ${own_onnx_runtime}/include
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(ONNX_RUNTIME_LIBRARY onnxruntime PATHS ${own_onnx_runtime}/lib)
set(onnx_runtime_file "")
if(ONNX_RUNTIME_INCLUDE_DIR AND ONNX_RUNTIME_LIBRARY)
  file(REAL_PATH ${ONNX_RUNTIME_LIBRARY} onnx_runtime_file)
endif()
