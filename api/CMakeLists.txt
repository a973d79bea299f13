nekadj_layer(api)
target_include_directories(nekadj_api PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(nekadj_api PUBLIC nekadj_lib PRIVATE HDF5::HDF5 PkgConfig::OPENBLAS)
target_compile_definitions(nekadj_api PRIVATE NEKADJ_VERSION="${PROJECT_VERSION}")

# What is released keeps working, so the library's own version stays at 0.
add_library(nekadj_shared SHARED $<TARGET_OBJECTS:nekadj_api>)
add_library(nekadj::nekadj ALIAS nekadj_shared)
target_link_libraries(nekadj_shared PUBLIC $<BUILD_INTERFACE:MPI::MPI_C> PRIVATE nekadj_api)
target_include_directories(nekadj_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# It is never unloaded, since LIBXSMM and MPI leave pointers into it behind.
target_link_options(nekadj_shared PRIVATE LINKER:-z,nodelete
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(nekadj_shared PROPERTIES OUTPUT_NAME nekadj EXPORT_NAME nekadj SOVERSION 0
                      INSTALL_RPATH_USE_LINK_PATH ON)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/nekadj)
install(TARGETS nekadj_shared EXPORT nekadj-targets)
install(FILES ${PROJECT_SOURCE_DIR}/include/nekadj/nekadj.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nekadj)
install(EXPORT nekadj-targets NAMESPACE nekadj:: DESTINATION ${package_folder})
write_basic_package_version_file(nekadj-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES nekadj-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/nekadj-config-version.cmake
        DESTINATION ${package_folder})

include(${PROJECT_SOURCE_DIR}/checkpoint/cmake/PkgConfigFile.cmake)
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND " -I" OUTPUT_VARIABLE mpi_headers)
list(JOIN mpi_headers "" mpi_headers)
list(JOIN MPI_C_LIBRARIES " " mpi_libraries)
install_pkg_config(nekadj "" "-lnekadj ${mpi_libraries}" "${mpi_headers}")
