# For the library's build, and for those who link the installed library.
find_package(PkgConfig REQUIRED)
pkg_check_modules(NEKADJ_CHECKPOINT_CODECS REQUIRED IMPORTED_TARGET libxxhash libzstd)
