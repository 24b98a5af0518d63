find_package(benchmark CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(microbenchmarks ${sources})
target_link_libraries(microbenchmarks PRIVATE nes::compiler nes::connectors nes::optimizer nes::sql
                                              benchmark::benchmark_main)
