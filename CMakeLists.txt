cmake_minimum_required(VERSION 3.25)
project(nekadj VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Spectral-element Navier-Stokes solver with adjoints and checkpointing")

option(NEKADJ_NATIVE "Tune for the processor that builds" ON)
option(NEKADJ_WERROR "Treat compiler warnings as errors" OFF)
set(NEKADJ_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(GNUInstallDirs)
if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
  include(cmake/Package.cmake)
endif()

add_subdirectory(checkpoint)
add_subdirectory(base)
add_subdirectory(sem)
add_subdirectory(adjoint)
add_subdirectory(io)
add_subdirectory(app)
add_subdirectory(cases)
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  add_subdirectory(tests)
endif()

install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES scripts/slurm.sh DESTINATION ${CMAKE_INSTALL_DOCDIR}/scripts)
