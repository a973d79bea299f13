file(GLOB cases CONFIGURE_DEPENDS *.par *.msh *.geo)
install(FILES ${cases} DESTINATION ${CMAKE_INSTALL_DATADIR}/nekadj/cases)

# So that `mpirun ./nekadj cavity.par` works in the build folder.
list(FILTER cases EXCLUDE REGEX "\\.geo$")
foreach(case ${cases})
  configure_file(${case} ${PROJECT_BINARY_DIR} COPYONLY)
endforeach()
