nes_library(plan PUBLIC nes::common nes::functions nes::grpc)
