find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(nes_test_support STATIC ${support_sources})
target_link_libraries(nes_test_support PUBLIC nes::common GTest::gmock protobuf::libprotobuf)

# nes_test(FOLDER dependency...) builds a folder's sources into bin/FOLDER_tests. The tests find the
# programs beside themselves, and run in the checkout, so no path is compiled in.
function(nes_test folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE nes_test_support GTest::gmock_main ${ARGN})
  add_dependencies(${folder}_tests nebuli nes-coordinator nes-worker)
  gtest_discover_tests(${folder}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                       DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

# The unit tests replay the fuzzers' corpus through the same targets.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cc)
add_library(nes_fuzz_targets STATIC ${fuzz_sources})
target_link_libraries(nes_fuzz_targets PUBLIC nes::sql nes::optimizer nes::connectors)
if(NES_FUZZ)
  add_executable(nes-fuzz fuzz/entry.cc)
  target_link_libraries(nes-fuzz PRIVATE nes_fuzz_targets -fsanitize=fuzzer)
endif()

nes_test(unit nes::nebuli nes_fuzz_targets hwy::hwy)
nes_test(sql)
nes_test(cluster)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
nes_test(connectors PkgConfig::rdkafka SQLite::SQLite3)
nes_test(differential SQLite::SQLite3)

add_library(test_plugin MODULE plugin/test_plugin.cc)
target_link_libraries(test_plugin PRIVATE absl::statusor absl::str_format absl::strings)
target_include_directories(test_plugin PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(test_plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(connectors_tests test_plugin)

add_test(NAME Chaos.ShortForm COMMAND ${PROJECT_SOURCE_DIR}/benchmarks/chaos --rows 1000000 --kills 25
                                      --nebuli $<TARGET_FILE:nebuli>)

file(GLOB signal_tests CONFIGURE_DEPENDS signals/test_*.py)
foreach(file IN LISTS signal_tests)
  cmake_path(GET file STEM module)
  add_test(NAME Signals.${module} COMMAND python3 -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/signals)
  set_tests_properties(Signals.${module} PROPERTIES
    ENVIRONMENT "NEBULI=$<TARGET_FILE:nebuli>;PYTHONDONTWRITEBYTECODE=1")
endforeach()
if(NOT onnx_runtime_file)
  set_tests_properties(Signals.test_icu PROPERTIES DISABLED TRUE)
endif()

add_test(NAME Federation.flink COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/federation/test_flink.py)
set_tests_properties(Federation.flink PROPERTIES LABELS slow SKIP_RETURN_CODE 77 TIMEOUT 900
  ENVIRONMENT NEBULI=$<TARGET_FILE:nebuli>)

add_test(NAME Layout.folders COMMAND python3 -B -m unittest test_folders
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/layout)

add_test(NAME Packaging.install COMMAND python3 -B -m unittest test_install
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/packaging)
set_tests_properties(Packaging.install PROPERTIES ENVIRONMENT NES_BUILD=${PROJECT_BINARY_DIR})

add_test(NAME Transit.simulator COMMAND python3 -B -m unittest test_simulator
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/transit)
set_tests_properties(Transit.simulator PROPERTIES
  ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/examples/transit)

if(NES_DASHBOARD)
  file(GLOB web_tests CONFIGURE_DEPENDS web/*.test.js)
  foreach(file IN LISTS web_tests)
    cmake_path(GET file STEM name)
    add_test(NAME Web.${name} COMMAND node --test ${file})
    set_tests_properties(Web.${name} PROPERTIES TIMEOUT 600
      ENVIRONMENT "NES_BUILD=${PROJECT_BINARY_DIR};NES_HAS_ONNX=$<BOOL:${onnx_runtime_file}>")
  endforeach()
endif()
