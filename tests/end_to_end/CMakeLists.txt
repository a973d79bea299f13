# The first Python that has the tests' packages.
function(has_test_packages result candidate)
  execute_process(COMMAND ${candidate} -c
                  "import cffi, h5py, matplotlib, meshio, mpi4py, pytest, scipy"
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(NEKADJ_TEST_PYTHON python3 VALIDATOR has_test_packages)
if(NOT NEKADJ_TEST_PYTHON)
  message(STATUS "No Python with CFFI, h5py, Matplotlib, meshio, mpi4py, pytest and SciPy: "
                 "the end-to-end tests will not run")
endif()

add_executable(nekadj_spoiled ${PROJECT_SOURCE_DIR}/app/main.c spoil.c)
target_link_libraries(nekadj_spoiled PRIVATE nekadj_app)
target_link_options(nekadj_spoiled PRIVATE
                    LINKER:--wrap=gradient_reverse,--wrap=flow_step,--wrap=rename
                    LINKER:--wrap=watch_poll,--wrap=watch_rest)

set(environment PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=${PROJECT_BINARY_DIR}/python
    MPIEXEC=${MPIEXEC_EXECUTABLE} NEKADJ=$<TARGET_FILE:nekadj>
    NEKADJ_SPOILED=$<TARGET_FILE:nekadj_spoiled>)

# Each test_NAME.py is one test. Only those that say so are quick enough for the sanitizers, and
# only the stored runs look for leaks, which adds a second to every start of Open MPI.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "end_to_end_\\1" name ${script})
  add_test(NAME ${name} COMMAND ${NEKADJ_TEST_LAUNCHER} ${NEKADJ_TEST_PYTHON} -m pytest -q
                                -p no:cacheprovider ${script})
  nekadj_test_environment(${name} ${environment})
  if(name STREQUAL end_to_end_stored)
    set_property(TEST ${name} PROPERTY COST 100) # the longest of them then starts first
  else()
    set_property(TEST ${name} PROPERTY ENVIRONMENT_MODIFICATION ASAN_OPTIONS=set:detect_leaks=0)
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200
                       SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
  file(STRINGS ${script} quick REGEX "^QUICK = True")
  if(NOT quick)
    set_tests_properties(${name} PROPERTIES LABELS slow)
  endif()
endforeach()
