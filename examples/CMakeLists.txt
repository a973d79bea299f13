# Builds the C example against an installed library:
#
#   cmake -S examples -B embed -DCMAKE_PREFIX_PATH=PREFIX && cmake --build embed
cmake_minimum_required(VERSION 3.21)
project(nekadj-examples LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(nekadj REQUIRED)
endif()
add_executable(embed embed.c)
target_link_libraries(embed PRIVATE nekadj::nekadj m)
