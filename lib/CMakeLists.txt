nekadj_layer(lib)
target_link_libraries(nekadj_lib PUBLIC nekadj_io nekadj_adjoint)
