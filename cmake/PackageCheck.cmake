# CPack reads this before it packs.
if(CPACK_NEKADJ_NATIVE AND CPACK_INSTALL_CMAKE_PROJECTS)
  message(FATAL_ERROR "This build is tuned for this processor, and would crash on others. "
                      "Make the package with: cmake --workflow --preset package")
endif()
