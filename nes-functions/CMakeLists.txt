nes_library(functions REGISTERS PUBLIC nes::common PRIVATE ${RE2_LIBRARY})
