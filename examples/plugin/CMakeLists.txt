cmake_minimum_required(VERSION 3.25)
project(ModbusPlugin LANGUAGES CXX)

find_package(NebulaStream CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libmodbus REQUIRED IMPORTED_TARGET libmodbus)

add_library(modbus MODULE modbus_source.cc registers_format.cc set_bits.cc swap_bytes.cc swap_rule.cc)
target_link_libraries(modbus PRIVATE NebulaStream::plugin PkgConfig::libmodbus)
set_target_properties(modbus PROPERTIES PREFIX "")

# A device to try it on.
add_executable(modbus-device device.cc)
target_link_libraries(modbus-device PRIVATE PkgConfig::libmodbus)
