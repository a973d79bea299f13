nekadj_layer(adjoint controls objectives steppers gradient verify optimize stability)
target_link_libraries(nekadj_adjoint PUBLIC nekadj_sem nekadj::checkpoint PRIVATE PkgConfig::PARPACK)
