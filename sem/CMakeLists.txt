nekadj_layer(sem)
target_link_libraries(nekadj_sem PUBLIC nekadj_base
                      PRIVATE $<TARGET_NAME_IF_EXISTS:XSMM::XSMM> PkgConfig::LAPACKE
                              PkgConfig::OPENBLAS METIS::METIS HYPRE::HYPRE)
