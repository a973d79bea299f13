nekadj_layer(base clock.c error.c exchange.c log.c parallel.c parts.c pool.c vector.c)
target_link_libraries(nekadj_base PUBLIC MPI::MPI_C m)
