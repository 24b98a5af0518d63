set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB protos CONFIGURE_DEPENDS *.proto)

# By name, since gRPC's target for it is that of the other machine in a cross build.
find_program(GRPC_PLUGIN_PROGRAM grpc_cpp_plugin REQUIRED)

set(sources)
foreach(proto IN LISTS protos)
  cmake_path(GET proto STEM stem)
  set(outputs ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
  list(TRANSFORM outputs PREPEND ${generated}/grpc/)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc --proto_path=${PROJECT_SOURCE_DIR} --cpp_out=${generated}
            --grpc_out=${generated} --plugin=protoc-gen-grpc=${GRPC_PLUGIN_PROGRAM}
            ${proto}
    DEPENDS ${protos}
    COMMENT "Generating code for ${stem}.proto")
  list(APPEND sources ${outputs})
endforeach()

add_library(nes_grpc STATIC ${sources})
add_library(nes::grpc ALIAS nes_grpc)
target_include_directories(nes_grpc SYSTEM PUBLIC ${generated})
target_compile_options(nes_grpc PRIVATE -w)
target_link_libraries(nes_grpc PUBLIC protobuf::libprotobuf gRPC::grpc++)
