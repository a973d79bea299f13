include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/PkgConfigFile.cmake)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/nekadj-checkpoint)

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
