nes_library(plan REGISTERS PUBLIC nes::common nes::functions nes::grpc)
