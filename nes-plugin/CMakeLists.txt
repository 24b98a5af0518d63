# Installs plugin.h with all that it includes, and a package for find_package(NebulaStream).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(waiting nes-plugin/plugin.h)
set(headers)
while(waiting)
  list(POP_BACK waiting header)
  if(header IN_LIST headers)
    continue()
  endif()
  list(APPEND headers ${header})
  file(STRINGS ${PROJECT_SOURCE_DIR}/${header} included REGEX "^#include \"nes-")
  list(TRANSFORM included REPLACE "^#include \"([^\"]+)\".*" "\\1")
  list(APPEND waiting ${included})
endwhile()

foreach(header IN LISTS headers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${PROJECT_SOURCE_DIR}/${header} COMPONENT headers
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nebulastream/${folder})
endforeach()

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/NebulaStream)
configure_package_config_file(NebulaStreamConfig.cmake.in NebulaStreamConfig.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/NebulaStreamConfig.cmake COMPONENT headers
        DESTINATION ${package_folder})

# The tests build these out of the tree. They are compiled here too, for the linter.
pkg_check_modules(libmodbus IMPORTED_TARGET libmodbus)
if(libmodbus_FOUND AND NES_BUILD_TESTS)
  file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/plugin/*.cc)
  add_library(nes_plugin_examples OBJECT ${examples})
  target_link_libraries(nes_plugin_examples PRIVATE nes::runtime PkgConfig::libmodbus)
endif()
