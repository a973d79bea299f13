nekadj_layer(lib . case/boundaries case output modes)
target_link_libraries(nekadj_lib PUBLIC nekadj_io nekadj_adjoint)
