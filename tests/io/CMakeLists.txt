nekadj_test(expression LINK nekadj_io)
nekadj_test(case_file LINK nekadj_io)
nekadj_test(case_value LINK nekadj_io)
nekadj_test(case_manual LINK nekadj_io)
target_compile_definitions(test_case_manual PRIVATE MANUAL="${PROJECT_SOURCE_DIR}/docs/case-file.md")

nekadj_test(memory_limits LINK nekadj_io SOURCES sandbox.c)
nekadj_test(files LINK nekadj_io SOURCES sandbox.c)
nekadj_test(table LINK nekadj_io SOURCES sandbox.c)
nekadj_test(field_file LINK nekadj_io HDF5::HDF5 SOURCES sandbox.c RANKS 1 3)
nekadj_test(nek_file LINK nekadj_io SOURCES sandbox.c RANKS 3)

nekadj_test(mesh_file LINK nekadj_io RANKS 1 3)
target_compile_definitions(test_mesh_file PRIVATE SEEDS="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/mesh")
