# CPack would ask this machine's package database, which knows no library of the sysroot.
# scripts/arm64 has gathered what their packages say of them in `shlibs`.
function(add_linked_libraries component)
  list(TRANSFORM ARGN PREPEND ${CPACK_NES_BUILD}/bin/)
  file(WRITE ${CPACK_NES_BUILD}/debian/control "")
  set(sysroot ${CPACK_NES_BUILD}/sysroot)
  execute_process(
    COMMAND env DEB_HOST_ARCH=arm64 dpkg-shlibdeps -O --warnings=0 -L${CPACK_NES_BUILD}/shlibs
            -l${sysroot}/lib/aarch64-linux-gnu -l${sysroot}/usr/lib/aarch64-linux-gnu ${ARGN}
    WORKING_DIRECTORY ${CPACK_NES_BUILD}
    OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "shlibs:Depends=" "" found "${found}")
  set(variable CPACK_DEBIAN_${component}_PACKAGE_DEPENDS)
  set(${variable} "${${variable}}, ${found}" PARENT_SCOPE)
endfunction()

add_linked_libraries(WORKER nes-worker)
add_linked_libraries(MAIN nebuli nes-coordinator)
