pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)

nes_library(nebuli PUBLIC nes::coordinator nes::worker PRIVATE PkgConfig::libedit)

# Loading these as some sixty shared libraries would double the time that each command takes to
# start. The daemons keep the shared ones, which the system's security updates reach.
cmake_path(GET Protobuf_LIBRARY PARENT_PATH library_dir)
set(archives absl_base address_sorting gpr grpc++ grpc protobuf re2 upb yaml-cpp)
list(TRANSFORM archives REPLACE "(.+)" "${library_dir}/lib\\1.a")
file(GLOB found ${archives})
if(found STREQUAL archives AND NOT NES_SANITIZE)
  file(GLOB abseil ${library_dir}/libabsl_*.a)
  nes_program(nebuli ${archives} ${abseil} nes::nebuli)
else()
  nes_program(nebuli nes::nebuli)
endif()
