nes_library(optimizer REGISTERS PUBLIC nes::plan)
