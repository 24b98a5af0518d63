nes_library(operators PUBLIC nes::runtime PRIVATE absl::int128 absl::node_hash_map)
