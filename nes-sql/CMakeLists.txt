nes_library(sql PUBLIC nes::plan PRIVATE nes::rpc absl::cord yaml-cpp::yaml-cpp)
