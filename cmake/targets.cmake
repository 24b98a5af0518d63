# nes_library(NAME [REGISTERS] [PUBLIC dependency...] [PRIVATE dependency...]
#             [WITHOUT subfolder...])
#
# Builds every source below the current folder, except main.cc, into the library nes::NAME.
# REGISTERS marks a library whose files add themselves to a registry. Nothing refers to such
# files, nor to what only a plugin calls, so the linker must be told to keep them.
function(nes_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "REGISTERS" "" "PUBLIC;PRIVATE;WITHOUT")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")

  foreach(folder IN LISTS ARG_WITHOUT)
    file(GLOB_RECURSE unwanted ${folder}/*)
    list(REMOVE_ITEM sources ${unwanted})
    list(REMOVE_ITEM headers ${unwanted})
  endforeach()

  add_library(nes_${name} STATIC ${sources})
  target_sources(nes_${name} PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}
                 FILES ${headers})
  target_link_libraries(nes_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  set_target_properties(nes_${name} PROPERTIES VERIFY_INTERFACE_HEADER_SETS ON)

  if(ARG_REGISTERS)
    add_library(nes_${name}_whole INTERFACE)
    target_link_libraries(nes_${name}_whole INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,nes_${name}>")
    add_library(nes::${name} ALIAS nes_${name}_whole)
  else()
    add_library(nes::${name} ALIAS nes_${name})
  endif()
endfunction()

# nes_program(NAME dependency...) builds the current folder's main.cc into bin/NAME.
function(nes_program name)
  add_executable(${name} main.cc)
  target_link_libraries(${name} PRIVATE ${ARGN} CLI11::CLI11)
  # Plugins call into the program, and must use its copy of Abseil.
  target_link_options(${name} PRIVATE "LINKER:--dynamic-list=${PROJECT_SOURCE_DIR}/cmake/exported_symbols.txt")
endfunction()
