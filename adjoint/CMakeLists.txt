nekadj_layer(adjoint)
target_link_libraries(nekadj_adjoint PUBLIC nekadj_sem nekadj::checkpoint PRIVATE PkgConfig::PARPACK)
