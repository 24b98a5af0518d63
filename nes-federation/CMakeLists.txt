nes_library(federation REGISTERS PUBLIC nes::connectors nes::operators PRIVATE simdjson::simdjson)
