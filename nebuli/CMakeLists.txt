pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)

nes_library(nebuli PUBLIC nes::coordinator nes::worker PRIVATE PkgConfig::libedit)
nes_program(nebuli nes::nebuli)
