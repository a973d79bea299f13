install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_DATADIR}/nekadj/cases
        FILES_MATCHING REGEX "\\.(par|msh|geo|csv|md)$" PATTERN "*.out" EXCLUDE)

# So that `mpirun ./nekadj cavity.par` works in the build folder.
file(GLOB cases CONFIGURE_DEPENDS *.par *.msh *.csv)
foreach(case ${cases})
  configure_file(${case} ${PROJECT_BINARY_DIR} COPYONLY)
endforeach()
