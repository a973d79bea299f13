nekadj_test(settings LINK nekadj_app)
nekadj_test(settings_read LINK nekadj_app RANKS 1 3)
nekadj_test(settings_refusals LINK nekadj_app)
nekadj_test(checkpoint_settings LINK nekadj_app)
