pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(checkpoint_test_support STATIC folder.c model.c team.c)
target_link_libraries(checkpoint_test_support PUBLIC nekadj::checkpoint PkgConfig::CMOCKA
                      Threads::Threads)

foreach(name counts files interface ranks strides)
  add_executable(checkpoint_test_${name} test_${name}.c)
  target_link_libraries(checkpoint_test_${name} PRIVATE checkpoint_test_support)
  add_test(NAME checkpoint_${name} COMMAND checkpoint_test_${name})
  # Several tests would show their fault as a hang.
  set_tests_properties(checkpoint_${name} PROPERTIES TIMEOUT 120)
endforeach()
target_compile_definitions(checkpoint_test_counts PRIVATE
                           COUNTS_TABLE="${CMAKE_CURRENT_SOURCE_DIR}/schedule-counts.csv")
