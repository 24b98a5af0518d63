nes_library(functions REGISTERS PUBLIC nes::common)
