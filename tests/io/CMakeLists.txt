nekadj_test(expression/expression LINK nekadj_io)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)
nekadj_test(expression/expression_derivatives LINK nekadj_io PkgConfig::MPFR)
nekadj_test(case/case_file LINK nekadj_io)
nekadj_test(case/case_value LINK nekadj_io)
nekadj_test(case/case_manual LINK nekadj_io)
target_compile_definitions(test_case_manual
                           PRIVATE MANUAL="${PROJECT_SOURCE_DIR}/docs/reference/case-file.md")

nekadj_test(system/memory_limits LINK nekadj_io)
nekadj_test(system/files LINK nekadj_io)
nekadj_test(tables/table LINK nekadj_io)
nekadj_test(tables/history_read LINK nekadj_io)
nekadj_test(fields/field_file LINK nekadj_io HDF5::HDF5 RANKS 1 3)
nekadj_test(fields/scalar_fields LINK nekadj_io HDF5::HDF5 RANKS 3)
nekadj_test(fields/nek_file LINK nekadj_io RANKS 3)

nekadj_test(mesh/mesh_file LINK nekadj_io RANKS 1 3)
target_compile_definitions(test_mesh_file PRIVATE SEEDS="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/mesh")
