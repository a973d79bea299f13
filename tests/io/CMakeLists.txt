nekadj_test(expression LINK nekadj_io)
nekadj_test(case_file LINK nekadj_io)
nekadj_test(case_value LINK nekadj_io)
nekadj_test(case_manual LINK nekadj_io)
target_compile_definitions(test_case_manual PRIVATE MANUAL="${PROJECT_SOURCE_DIR}/docs/case-file.md")

nekadj_test(files LINK nekadj_io SOURCES sandbox.c)
nekadj_test(table LINK nekadj_io SOURCES sandbox.c)
nekadj_test(field_file LINK nekadj_io HDF5::HDF5 SOURCES sandbox.c RANKS 1 3)
