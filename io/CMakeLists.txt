nekadj_layer(io
  case_file.c case_key_table.c case_keys.c case_number.c case_parameters.c case_read.c
  case_syntax.c case_value.c case_vector.c expression.c text.c
  field_file.c hdf5_file.c xdmf.c
  files.c table.c)
target_link_libraries(nekadj_io PUBLIC nekadj_sem
                      PRIVATE PkgConfig::INIH PkgConfig::MUPARSER HDF5::HDF5)
