# clang-tidy settings for `scripts/check analyzer`.
Checks: >
  -*,
  clang-analyzer-core.*,
  clang-analyzer-cplusplus.*,
  clang-analyzer-deadcode.*,
  clang-analyzer-unix.*
WarningsAsErrors: '*'
HeaderFilterRegex: '/(nes-[a-z]+|nebuli|tests)/'
