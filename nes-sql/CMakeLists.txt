nes_library(sql PUBLIC nes::plan PRIVATE absl::cord)
