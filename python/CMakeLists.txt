include(GNUInstallDirs)

# With this folder of the build on the PYTHONPATH, both packages work as they will once installed.
# The first finds the library, its header and the cases beside its modules.
function(link_beside_modules target name)
  file(CREATE_LINK ${target} ${CMAKE_CURRENT_BINARY_DIR}/nekadj/${name} SYMBOLIC)
endfunction()
file(GLOB modules CONFIGURE_DEPENDS nekadj/*.py nekadj/py.typed)
list(APPEND modules ${CMAKE_CURRENT_SOURCE_DIR}/../include/nekadj/nekadj.h)
file(REMOVE_RECURSE ${CMAKE_CURRENT_BINARY_DIR}/nekadj)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/nekadj)
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  link_beside_modules(${module} ${name})
endforeach()
link_beside_modules(${PROJECT_BINARY_DIR}/api/libnekadj.so libnekadj.so)
link_beside_modules(${PROJECT_SOURCE_DIR}/cases cases)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/nekadj_report ${CMAKE_CURRENT_BINARY_DIR}/nekadj_report
     SYMBOLIC)
configure_file(nekadj-report ${PROJECT_BINARY_DIR} COPYONLY)

# The launcher looks for the packages in share/nekadj, beside its own folder.
cmake_path(SET packages NORMALIZE ${CMAKE_INSTALL_BINDIR}/../share/nekadj)
file(GLOB report CONFIGURE_DEPENDS nekadj_report/*.py nekadj_report/*.css)
install(PROGRAMS nekadj-report TYPE BIN)
install(FILES ${report} DESTINATION ${packages}/nekadj_report)
install(FILES ${modules} DESTINATION ${packages}/nekadj)

find_package(Python3 QUIET COMPONENTS Interpreter)
configure_file(InstallLinks.cmake.in InstallLinks.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/InstallLinks.cmake)
