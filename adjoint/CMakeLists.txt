nekadj_layer(adjoint controls objectives krylov newton steppers gradient verify optimize stability)
target_link_libraries(nekadj_adjoint PUBLIC nekadj_sem nekadj::checkpoint
                      PRIVATE PkgConfig::LAPACKE PkgConfig::OPENBLAS)
