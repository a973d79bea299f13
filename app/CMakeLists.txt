nekadj_layer(app settings.c settings_box.c settings_gradient.c settings_stepping.c)
target_link_libraries(nekadj_app PUBLIC nekadj_io nekadj_adjoint nekadj::checkpoint)

include(program.cmake OPTIONAL)
