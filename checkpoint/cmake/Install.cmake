include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/nekadj-checkpoint)

# Paths are relative to the file itself, so that the prefix can be chosen or moved later.
function(install_pkg_config pc_name pc_requires pc_libraries pc_headers)
  set(prefix ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${prefix})
  file(RELATIVE_PATH libdir_from_prefix ${prefix} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH includedir_from_prefix ${prefix} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/nekadj-checkpoint.pc.in ${pc_name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${pc_name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(TARGETS nekadj_checkpoint EXPORT nekadj-checkpoint-targets)
# The module's source goes along for other compilers, which cannot read this one's .mod file.
install(FILES include/nekadj/checkpoint.h fortran/nekadj_checkpoint.f90
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nekadj)
install_pkg_config(nekadj-checkpoint "libxxhash libzstd" "-lnekadj_checkpoint -lpthread -lm" "")

if(TARGET nekadj_checkpoint_fortran)
  install(TARGETS nekadj_checkpoint_fortran EXPORT nekadj-checkpoint-targets)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/fortran/modules/nekadj_checkpoint.mod
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nekadj)
  install_pkg_config(nekadj-checkpoint-fortran nekadj-checkpoint -lnekadj_checkpoint_fortran /nekadj)
endif()

install(EXPORT nekadj-checkpoint-targets NAMESPACE nekadj:: DESTINATION ${package_folder})
write_basic_package_version_file(nekadj-checkpoint-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/nekadj-checkpoint-config.cmake cmake/Dependencies.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/nekadj-checkpoint-config-version.cmake
        DESTINATION ${package_folder})
