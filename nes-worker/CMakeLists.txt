nes_library(worker PUBLIC nes::compiler nes::connectors nes::federation nes::rpc)
nes_program(nes-worker nes::worker)
