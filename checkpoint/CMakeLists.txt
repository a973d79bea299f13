# The checkpoint library. It uses nothing else of the project.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

add_library(nekadj_checkpoint STATIC
  # Schedules
  src/binomial.c src/schedule.c
  # Stores
  src/directory.c src/disk.c src/memory.c src/record.c src/regions.c src/stream.c src/worker.c
  # The driver
  src/actions.c src/events.c src/handle.c src/setup.c src/sweeps.c src/vote.c
  src/strategy_all.c src/strategy_offline.c src/strategy_twolevel.c src/strides.c
  # Used by all
  src/clock.c src/failure.c)
add_library(nekadj::checkpoint ALIAS nekadj_checkpoint)
target_compile_features(nekadj_checkpoint PRIVATE c_std_11)
target_compile_definitions(nekadj_checkpoint PRIVATE _XOPEN_SOURCE=700)
target_include_directories(nekadj_checkpoint PUBLIC include)
target_link_libraries(nekadj_checkpoint PRIVATE PkgConfig::XXHASH Threads::Threads)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
