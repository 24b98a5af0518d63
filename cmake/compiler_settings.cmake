set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Debian builds Abseil and gRPC with NDEBUG, and their headers change layout without it. Our own
# NES_CHECK is active in every build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_DEBUG "-g -DNDEBUG -D_GLIBCXX_ASSERTIONS")

add_compile_options(
  -Wall -Wextra -Wimplicit-fallthrough -Wnon-virtual-dtor
  # Leaving a member out of a designated initializer is how a declaration takes its default.
  -Wno-missing-designated-field-initializers
  -ffunction-sections -fdata-sections)
add_link_options(-fuse-ld=lld LINKER:--gc-sections LINKER:--as-needed)

if(NES_SANITIZE)
  add_compile_options(-fsanitize=${NES_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -O1 -gline-tables-only)
  add_link_options(-fsanitize=${NES_SANITIZE})
endif()

if(NES_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# With paths relative to the checkout, every clone shares one cache.
find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE_PROGRAM})
endif()
