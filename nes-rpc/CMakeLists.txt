nes_library(rpc PUBLIC nes::common nes::grpc spdlog::spdlog PRIVATE OpenSSL::Crypto)
