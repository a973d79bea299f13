include(GNUInstallDirs)

# The launcher looks for its package in share/nekadj, below its own folder or beside it.
file(GLOB modules CONFIGURE_DEPENDS nekadj_report/*.py nekadj_report/*.css)
configure_file(nekadj-report ${PROJECT_BINARY_DIR} COPYONLY)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/nekadj)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/nekadj_report
     ${PROJECT_BINARY_DIR}/share/nekadj/nekadj_report SYMBOLIC)

cmake_path(SET package NORMALIZE ${CMAKE_INSTALL_BINDIR}/../share/nekadj/nekadj_report)
install(PROGRAMS nekadj-report TYPE BIN)
install(FILES ${modules} DESTINATION ${package})
