nekadj_test(resume/state_file LINK nekadj_app RANKS 3)

nekadj_test(commands/faults LINK nekadj_app RANKS 3 SOURCES ../support/failing_calloc.c)
set_tests_properties(faults_on_3 PROPERTIES LABELS slow TIMEOUT 900)
target_compile_definitions(test_faults PRIVATE CASES="${PROJECT_SOURCE_DIR}/tests/end_to_end/cases")
target_link_options(test_faults PRIVATE LINKER:--wrap=calloc)

nekadj_test(resume/storage LINK nekadj_app)
