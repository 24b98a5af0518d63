# Client libraries are loaded as they are needed, so the build takes only their headers.
pkg_check_modules(mosquitto REQUIRED libmosquitto)
set(client_headers ${mosquitto_INCLUDE_DIRS})
set(left_out)

macro(nes_optional_connector folder option package)
  if(${option})
    pkg_check_modules(${folder} REQUIRED ${package})
    list(APPEND client_headers ${${folder}_INCLUDE_DIRS})
  else()
    list(APPEND left_out ${folder})
  endif()
endmacro()

nes_optional_connector(kafka NES_KAFKA rdkafka)
nes_optional_connector(postgresql NES_POSTGRESQL libpq)
nes_optional_connector(odbc NES_ODBC odbc)

nes_library(connectors REGISTERS
  PUBLIC nes::runtime
  PRIVATE hwy::hwy OpenSSL::SSL simdjson::simdjson ZLIB::ZLIB
  WITHOUT ${left_out})
target_include_directories(nes_connectors SYSTEM PRIVATE ${client_headers})
