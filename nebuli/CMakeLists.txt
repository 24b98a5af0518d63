nes_library(nebuli PUBLIC nes::coordinator nes::worker)
nes_program(nebuli nes::nebuli)
