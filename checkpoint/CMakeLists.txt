# The checkpoint library. It uses nothing else of the project.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(nekadj_checkpoint STATIC ${sources})
add_library(nekadj::checkpoint ALIAS nekadj_checkpoint)
target_compile_features(nekadj_checkpoint PRIVATE c_std_11)
target_compile_definitions(nekadj_checkpoint PRIVATE _XOPEN_SOURCE=700)
target_include_directories(nekadj_checkpoint PUBLIC include)
target_link_libraries(nekadj_checkpoint PRIVATE PkgConfig::XXHASH PkgConfig::ZSTD Threads::Threads m)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
