# nes_embed_texts(TARGET file...) builds a library with the files' contents, and the function
#
#   const char* nes_find_embedded_text(const char* name);
#
# which takes a file's name without its folder. The files may be generated.
function(nes_embed_texts target)
  set(definitions "")
  set(lookups "")
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER nes_embedded_${name} symbol)
    string(APPEND definitions
      "__asm__(\".pushsection .rodata\\n${symbol}: .incbin \\\"${file}\\\"\\n.byte 0\\n.popsection\");\n"
      "__attribute__((visibility(\"hidden\"))) extern const char ${symbol}[];\n")
    string(APPEND lookups "  if (strcmp(name, \"${name}\") == 0) return ${symbol};\n")
  endforeach()

  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}.c)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <string.h>
${definitions}
const char* nes_find_embedded_text(const char* name) {
${lookups}  return NULL;
}
")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}")
  add_library(${target} STATIC ${source})
endfunction()
