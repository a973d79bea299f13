# Somebody else's project, which takes the library in by FetchContent and uses it from C++.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)
include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
endif()

add_compile_definitions(_GNU_SOURCE) # which reaches the library, and changes some of libc
include(FetchContent)
FetchContent_Declare(nekadj-checkpoint SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../..)
FetchContent_MakeAvailable(nekadj-checkpoint)

add_executable(consumer main.cpp)
set_target_properties(consumer PROPERTIES CXX_STANDARD 11)
target_compile_options(consumer PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -pedantic -Werror>)
target_link_libraries(consumer PRIVATE nekadj::checkpoint)
if(CMAKE_Fortran_COMPILER)
  target_sources(consumer PRIVATE layout.f90)
  target_compile_definitions(consumer PRIVATE HAS_FORTRAN)
  target_link_libraries(consumer PRIVATE nekadj::checkpoint_fortran)
endif()
