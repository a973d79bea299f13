# Builds against an installed library:
#
#   cmake -S checkpoint/examples -B examples -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build examples && ctest --test-dir examples
cmake_minimum_required(VERSION 3.21)
project(nekadj-checkpoint-examples LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(nekadj-checkpoint REQUIRED)
endif()
find_package(MPI QUIET COMPONENTS C)

add_executable(example_ode ode.c)
target_link_libraries(example_ode PRIVATE nekadj::checkpoint m)
if(MPI_FOUND)
  add_executable(example_stencil stencil.c)
  target_link_libraries(example_stencil PRIVATE nekadj::checkpoint MPI::MPI_C m)
endif()

# Inside the library's build the C examples only get its warnings; its tests run them installed.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER AND TARGET nekadj::checkpoint_fortran)
  enable_language(Fortran)
  add_executable(example_ode_fortran ode.f90)
  target_link_libraries(example_ode_fortran PRIVATE nekadj::checkpoint_fortran)
endif()
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(example_stencil_cuda stencil.cu)
  target_link_libraries(example_stencil_cuda PRIVATE nekadj::checkpoint)
endif()

# add_example_test(NAME NEEDED [LAUNCHER...])
function(add_example_test name needed)
  if(TARGET example_${name})
    add_test(NAME ${name} COMMAND ${ARGN} $<TARGET_FILE:example_${name}>)
  else()
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: it needs ${needed}")
  endif()
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped:")
endfunction()

enable_testing()
add_example_test(ode "")
add_example_test(ode_fortran "a Fortran compiler")
add_example_test(stencil MPI ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS})
add_example_test(stencil_cuda "the CUDA toolkit")
# Open MPI otherwise refuses more ranks than cores, and containers that run as root.
set_tests_properties(stencil PROPERTIES ENVIRONMENT
  "OMPI_MCA_rmaps_base_oversubscribe=1;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
