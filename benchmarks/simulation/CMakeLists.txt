add_executable(placement-simulation main.cc random_graph.cc)
target_link_libraries(placement-simulation PRIVATE nes::optimizer)
