# The checkpoint library. It uses nothing else of nekadj, and builds alone or inside any project.
cmake_minimum_required(VERSION 3.21)
project(nekadj-checkpoint VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Checkpointing for time-stepping adjoints")

set(is_at_home OFF)
if(PROJECT_IS_TOP_LEVEL OR CMAKE_PROJECT_NAME STREQUAL "nekadj")
  set(is_at_home ON)
endif()
set(wants_fortran OFF)
if(PROJECT_IS_TOP_LEVEL OR CMAKE_Fortran_COMPILER_LOADED)
  set(wants_fortran ON)
endif()
option(NEKADJ_CHECKPOINT_FORTRAN "Build the Fortran module, given a compiler" ${wants_fortran})
option(NEKADJ_CHECKPOINT_INSTALL "Install the checkpoint library" ${is_at_home})

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, which need cmocka" OFF)
  enable_testing()
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/IncludeOrder.cmake)

# Static, because the public structs grow from release to release.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(nekadj_checkpoint STATIC ${sources})
add_library(nekadj::checkpoint ALIAS nekadj_checkpoint)
nekadj_include_order(nekadj_checkpoint ${CMAKE_CURRENT_SOURCE_DIR}/src ""
                     . schedule storage run levels resume sweep strategy interface)
set_target_properties(nekadj_checkpoint PROPERTIES EXPORT_NAME checkpoint
                      POSITION_INDEPENDENT_CODE ON)
target_compile_features(nekadj_checkpoint PRIVATE c_std_11)
target_compile_definitions(nekadj_checkpoint PRIVATE _XOPEN_SOURCE=700)
target_include_directories(nekadj_checkpoint PUBLIC
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(nekadj_checkpoint PRIVATE src)
target_link_libraries(nekadj_checkpoint PRIVATE PkgConfig::NEKADJ_CHECKPOINT_CODECS pthread m)

if(NEKADJ_CHECKPOINT_FORTRAN)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    add_subdirectory(fortran)
  else()
    message(STATUS "No Fortran compiler: the module nekadj_checkpoint is not built")
  endif()
endif()
if(NEKADJ_CHECKPOINT_INSTALL)
  include(cmake/Install.cmake)
endif()
if(is_at_home AND BUILD_TESTING)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
