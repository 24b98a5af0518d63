if(NES_DASHBOARD)
  nes_page(dashboard dashboard)
  nes_embed_texts(nes_embedded_texts ${CMAKE_CURRENT_SOURCE_DIR}/api/openapi.json ${dashboard_files})
  add_dependencies(nes_embedded_texts dashboard_page)
else()
  nes_embed_texts(nes_embedded_texts ${CMAKE_CURRENT_SOURCE_DIR}/api/openapi.json)
endif()

# The connectors are here for their declarations, which the binder checks options against.
nes_library(coordinator
  PUBLIC nes::sql nes::optimizer nes::connectors nes::federation nes::rpc
  PRIVATE nes_embedded_texts OpenSSL::SSL SQLite::SQLite3)
nes_program(nes-coordinator nes::coordinator gRPC::grpc++_reflection)
