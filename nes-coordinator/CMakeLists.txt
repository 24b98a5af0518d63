# The connectors are here for their declarations, which the binder checks options against.
nes_library(coordinator PUBLIC nes::sql nes::optimizer nes::connectors nes::rpc PRIVATE SQLite::SQLite3)
nes_program(nes-coordinator nes::coordinator)
