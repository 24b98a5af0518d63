nes_library(operators PUBLIC nes::runtime PRIVATE absl::int128)
