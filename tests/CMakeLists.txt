pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

include(ProcessorCount)
ProcessorCount(NEKADJ_CORES)

# With few cores each test keeps to one, or a rank that yields would wait out another test's turn.
set(NEKADJ_TEST_LAUNCHER)
if(NEKADJ_CORES LESS 4 AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(NEKADJ_TEST_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/support/on-one-core ${CMAKE_CURRENT_BINARY_DIR})
endif()

# nekadj_test_environment(TEST [VARIABLE=VALUE...]) lets Open MPI start quickly, as root, and on
# more ranks than there are cores. Each test has its own folder for Open MPI's files, since a job
# that ends removes a shared one from under a job that starts.
function(nekadj_test_environment test)
  set(environment
      OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
      OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_hwloc_base_binding_policy=none
      OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_ess_singleton_isolated=1
      OMPI_MCA_orte_tmpdir_base=${PROJECT_BINARY_DIR}/tests/mpi/${test})
  if(NEKADJ_SANITIZE)
    # GCC 12's runtime misreads a library's thread-local block that lies 16 bytes into a page, and
    # its search for leaks then crashes. It still finds those blocks through the loader.
    list(APPEND environment ASAN_OPTIONS=fast_unwind_on_malloc=0:intercept_tls_get_addr=0
         LSAN_OPTIONS=print_suppressions=0:suppressions=${PROJECT_SOURCE_DIR}/tests/support/leaks.txt)
  endif()
  set_property(TEST ${test} PROPERTY ENVIRONMENT ${environment} ${ARGN})
endfunction()

add_library(test_support STATIC support/sandbox.c support/support.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC nekadj_base PkgConfig::CMOCKA)

# nekadj_test([FOLDER/]NAME LINK libraries... [RANKS counts...] [SOURCES files...]) builds
# test_NAME.c and runs it on each count of ranks, or without mpirun.
function(nekadj_test path)
  cmake_path(GET path FILENAME name)
  cmake_path(REPLACE_FILENAME path test_${name}.c)
  cmake_parse_arguments(TEST "" "" "LINK;RANKS;SOURCES" ${ARGN})
  add_executable(test_${name} ${path} ${TEST_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_support ${TEST_LINK})
  set(runs)
  if(NOT TEST_RANKS)
    add_test(NAME ${name} COMMAND ${NEKADJ_TEST_LAUNCHER} $<TARGET_FILE:test_${name}>)
    set(runs ${name})
  endif()
  foreach(ranks ${TEST_RANKS})
    add_test(NAME ${name}_on_${ranks}
             COMMAND ${NEKADJ_TEST_LAUNCHER} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                     $<TARGET_FILE:test_${name}>)
    list(APPEND runs ${name}_on_${ranks})
  endforeach()
  foreach(run ${runs})
    nekadj_test_environment(${run})
  endforeach()
  set_tests_properties(${runs} PROPERTIES TIMEOUT 300)
endfunction()

add_test(NAME include_order
         COMMAND ${CMAKE_COMMAND} -DCHECK=${PROJECT_SOURCE_DIR}/checkpoint/cmake/CheckIncludeOrder.cmake
                 -DWORK=${CMAKE_CURRENT_BINARY_DIR}/include_order
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/test_include_order.cmake)

add_subdirectory(base)
add_subdirectory(sem)
add_subdirectory(adjoint)
add_subdirectory(io)
add_subdirectory(lib)
add_subdirectory(api)
add_subdirectory(app)
add_subdirectory(fuzz)
add_subdirectory(end_to_end)
