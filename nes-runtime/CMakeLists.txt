nes_library(runtime PUBLIC nes::plan Boost::headers PRIVATE ZLIB::ZLIB)
