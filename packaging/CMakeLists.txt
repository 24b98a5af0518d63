# What `cmake --install` and CPack deliver: the components `worker` and `main`. nes-plugin adds `headers`.
include(GNUInstallDirs)

function(nes_install_program name component)
  install(TARGETS ${name} COMPONENT ${component})
  install(FILES completion.bash RENAME ${name} COMPONENT ${component}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${name}.1.gz)
  install(CODE "
    set(command \"${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:${name}>\")
    execute_process(COMMAND \"${CMAKE_CURRENT_SOURCE_DIR}/write-man-page\" \"${page}\" \${command}
                    COMMAND_ERROR_IS_FATAL ANY)" COMPONENT ${component})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${component})
endfunction()

# Its Debian package makes the user nes-ROLE, and copies the sample settings to /etc.
function(nes_install_daemon role component)
  nes_install_program(nes-${role} ${component})
  install(FILES nes-${role}.service DESTINATION lib/systemd/system COMPONENT ${component})
  install(FILES ${role}.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/nebulastream COMPONENT ${component})
  foreach(script postinst prerm postrm)
    configure_file(debian/${script} ${role}/${script} @ONLY)
    list(APPEND scripts ${CMAKE_CURRENT_BINARY_DIR}/${role}/${script})
  endforeach()
  string(TOUPPER ${component} component)
  set(CPACK_DEBIAN_${component}_PACKAGE_CONTROL_EXTRA ${scripts} PARENT_SCOPE)
endfunction()

nes_install_daemon(worker worker)
nes_install_daemon(coordinator main)
nes_install_program(nebuli main)

set(manual ${CMAKE_INSTALL_DATADIR}/doc/nebulastream)
install(FILES ../README.md ../CONTRIBUTING.md DESTINATION ${manual} COMPONENT main)
install(DIRECTORY ../docs DESTINATION ${manual} COMPONENT main)
install(DIRECTORY ../examples/freezers ../examples/monitoring ../examples/plugin
        DESTINATION ${manual}/examples USE_SOURCE_PERMISSIONS COMPONENT main)

include(debian/packages.cmake)
