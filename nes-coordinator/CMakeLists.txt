# The connectors are here for their declarations, which the binder checks options against.
nes_library(coordinator PUBLIC nes::sql nes::optimizer nes::connectors nes::rpc)
nes_program(nes-coordinator nes::coordinator)
