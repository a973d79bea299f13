nekadj_test(files LINK nekadj_io SOURCES sandbox.c)
nekadj_test(table LINK nekadj_io SOURCES sandbox.c)
nekadj_test(field_file LINK nekadj_io HDF5::HDF5 SOURCES sandbox.c RANKS 1 3)
