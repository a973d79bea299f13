nekadj_test(case/settings LINK nekadj_lib)
nekadj_test(case/settings_read LINK nekadj_lib RANKS 1 3)
nekadj_test(case/settings_refusals LINK nekadj_lib)
nekadj_test(case/checkpoint_settings LINK nekadj_lib)
