nekadj_layer(adjoint
  objective.c adjoint.c discrete.c continuous.c gradient.c
  directions.c differences.c check.c)
target_link_libraries(nekadj_adjoint PUBLIC nekadj_sem nekadj::checkpoint)
