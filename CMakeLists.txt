cmake_minimum_required(VERSION 3.25)

file(STRINGS nes-common/version.h version REGEX "define NES_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")

# C is enabled because LLVM's CMake package probes with the C compiler.
project(NebulaStream VERSION ${version} LANGUAGES C CXX)

option(NES_BUILD_TESTS "Build the tests and the microbenchmarks" ON)
option(NES_KAFKA "Build the Kafka connector" ON)
option(NES_POSTGRESQL "Build the PostgreSQL connector" ON)
option(NES_ODBC "Build the ODBC connector" ON)
option(NES_FUZZ "Instrument for libFuzzer, and build nes-fuzz" OFF)
set(NES_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/compiler_settings.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# Each folder may use only those above it.
add_subdirectory(grpc)
add_subdirectory(nes-common)
add_subdirectory(nes-rpc)
add_subdirectory(nes-functions)
add_subdirectory(nes-plan)
add_subdirectory(nes-sql)
add_subdirectory(nes-optimizer)
add_subdirectory(nes-runtime)
add_subdirectory(nes-operators)
add_subdirectory(nes-compiler)
add_subdirectory(nes-connectors)
add_subdirectory(nes-plugin)
add_subdirectory(nes-worker)
add_subdirectory(nes-coordinator)
add_subdirectory(nebuli)

if(NES_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks/micro)
  add_subdirectory(benchmarks/simulation)
endif()
