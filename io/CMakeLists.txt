nekadj_layer(io system text expression tables mesh fields profile case)
target_link_libraries(nekadj_io PUBLIC nekadj_sem PRIVATE CSV::CSV PkgConfig::XXHASH HDF5::HDF5)
