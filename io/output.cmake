target_sources(nekadj_io PRIVATE field_file.c files.c hdf5_file.c table.c xdmf.c)
target_link_libraries(nekadj_io PUBLIC nekadj_sem PRIVATE HDF5::HDF5)
