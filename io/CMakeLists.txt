nekadj_layer(io)
target_link_libraries(nekadj_io PUBLIC nekadj_sem PRIVATE CSV::CSV PkgConfig::XXHASH HDF5::HDF5)
