nekadj_test(case/settings LINK nekadj_lib)
nekadj_test(case/settings_read LINK nekadj_lib RANKS 1 3)
nekadj_test(case/settings_refusals LINK nekadj_lib)
nekadj_test(case/checkpoint_settings LINK nekadj_lib)
nekadj_test(simulation LINK nekadj_lib RANKS 1 3)
nekadj_test(output/warnings LINK nekadj_lib)

nekadj_test(output/many_probes LINK nekadj_lib RANKS 1 3)
target_link_options(test_many_probes PRIVATE LINKER:--wrap=calloc,--wrap=MPI_Allreduce
                    LINKER:--wrap=text_equal_start,--wrap=mesh_element_positions,--wrap=mesh_gather)
