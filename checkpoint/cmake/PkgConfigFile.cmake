# Installs NAME.pc for pkg-config. Paths are relative to the file itself, so that the prefix
# can be chosen or moved later.
function(install_pkg_config pc_name pc_requires pc_libraries pc_headers)
  set(prefix ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${prefix})
  file(RELATIVE_PATH libdir_from_prefix ${prefix} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH includedir_from_prefix ${prefix} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/package.pc.in ${pc_name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${pc_name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
