set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB protos CONFIGURE_DEPENDS *.proto)

set(sources)
foreach(proto IN LISTS protos)
  cmake_path(GET proto STEM stem)
  set(outputs ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
  list(TRANSFORM outputs PREPEND ${generated}/grpc/)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc --proto_path=${PROJECT_SOURCE_DIR} --cpp_out=${generated}
            --grpc_out=${generated} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>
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
