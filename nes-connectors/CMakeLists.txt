nes_library(connectors REGISTERS PUBLIC nes::runtime PRIVATE hwy::hwy simdjson::simdjson ZLIB::ZLIB)
