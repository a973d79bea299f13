nekadj_layer(sem
  polynomial.c contraction.c basis.c
  box.c mesh.c halo.c space.c boundary.c
  divergence.c stiffness.c convection.c cfl.c
  solver.c direct.c modes.c separable.c transpose.c
  problem.c multistep.c flow_state.c flow.c sweep.c)
target_link_libraries(nekadj_sem PUBLIC nekadj_base
                      PRIVATE XSMM::XSMM PkgConfig::LAPACKE PkgConfig::OPENBLAS)
