nekadj_layer(base clock.c error.c log.c parallel.c pool.c)
target_link_libraries(nekadj_base PUBLIC MPI::MPI_C m)
