nes_library(runtime REGISTERS PUBLIC nes::plan Boost::headers PRIVATE ZLIB::ZLIB)
