pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(checkpoint_test_support STATIC
            support/communicator.c support/folder.c support/model.c support/stored.c support/team.c)
target_include_directories(checkpoint_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(checkpoint_test_support PUBLIC nekadj::checkpoint PkgConfig::CMOCKA
                      PkgConfig::NEKADJ_CHECKPOINT_CODECS pthread m)
target_compile_definitions(checkpoint_test_support PUBLIC
                           COUNTS_TABLE="${CMAKE_CURRENT_SOURCE_DIR}/schedule/schedule-counts.csv"
                           STORED_RUN="${CMAKE_CURRENT_SOURCE_DIR}/suspended-run")

file(GLOB tests CONFIGURE_DEPENDS */test_*.c)
foreach(test ${tests})
  string(REGEX REPLACE ".*/test_(.*)\\.c" "\\1" name ${test})
  add_executable(checkpoint_test_${name} ${test})
  target_link_libraries(checkpoint_test_${name} PRIVATE checkpoint_test_support)
  add_test(NAME checkpoint_${name} COMMAND checkpoint_test_${name})
  # Several tests would show their fault as a hang.
  set_tests_properties(checkpoint_${name} PROPERTIES TIMEOUT 300)
endforeach()
target_link_options(checkpoint_test_durability PRIVATE -Wl,--wrap=fsync)
target_link_options(checkpoint_test_kills PRIVATE -Wl,--wrap=rename)
target_link_options(checkpoint_test_shortage PRIVATE -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc)
target_link_options(checkpoint_test_property PRIVATE -Wl,--wrap=read,--wrap=write)
target_include_directories(checkpoint_test_levels PRIVATE ../src)
target_link_options(checkpoint_test_levels PRIVATE -Wl,--wrap=ckpt_transfer_carry_out)
# This one puts a simulated disk in the place of the I/O threads.
target_include_directories(checkpoint_test_tape PRIVATE ../src)
target_link_options(checkpoint_test_tape PRIVATE -Wl,--wrap=ckpt_seconds,--wrap=ckpt_worker_submit
                    -Wl,--wrap=ckpt_worker_is_done,--wrap=ckpt_worker_wait,--wrap=statvfs)
set_tests_properties(checkpoint_counts checkpoint_kills checkpoint_prediction checkpoint_property
                     PROPERTIES LABELS slow)

# Those that check-threads runs.
add_custom_target(checkpoint_thread_tests)
foreach(name levels other_ranks property sharing strides tiers)
  add_dependencies(checkpoint_thread_tests checkpoint_test_${name})
  set_property(TEST checkpoint_${name} APPEND PROPERTY LABELS threads)
endforeach()

# It becomes a program in a build with -fsanitize=fuzzer-no-link, and is only compiled in others.
if(CMAKE_C_FLAGS MATCHES "fuzzer")
  add_executable(checkpoint_fuzz_reader storage/fuzz_reader.c)
  target_link_options(checkpoint_fuzz_reader PRIVATE -fsanitize=fuzzer)
else()
  add_library(checkpoint_fuzz_reader OBJECT storage/fuzz_reader.c)
endif()
target_link_libraries(checkpoint_fuzz_reader PRIVATE checkpoint_test_support)

# The library as others get it. Each of these builds it anew.
set(installed ${CMAKE_CURRENT_BINARY_DIR}/installed)
add_test(NAME checkpoint_install
         COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DWORK=${installed}
                 -DCOMPILER=${CMAKE_C_COMPILER} -DGENERATOR=${CMAKE_GENERATOR}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/install.cmake)
set_tests_properties(checkpoint_install PROPERTIES LABELS slow FIXTURES_SETUP checkpoint_installed)
foreach(name ode ode_fortran stencil stencil_cuda)
  add_test(NAME checkpoint_example_${name}
           COMMAND ${CMAKE_CTEST_COMMAND} --test-dir ${installed}/examples -R "^${name}$" --verbose
                   --no-tests=error)
  set_tests_properties(checkpoint_example_${name} PROPERTIES LABELS slow TIMEOUT 120
                       FIXTURES_REQUIRED checkpoint_installed SKIP_REGULAR_EXPRESSION "skipped:")
endforeach()
add_test(NAME checkpoint_consumer
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer
                 ${CMAKE_CURRENT_BINARY_DIR}/consumer --build-generator ${CMAKE_GENERATOR}
                 --test-command consumer)
set_tests_properties(checkpoint_consumer PROPERTIES LABELS slow)
