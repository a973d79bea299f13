nekadj_layer(base)
target_link_libraries(nekadj_base PUBLIC MPI::MPI_C m)
