add_library(nekadj_checkpoint_fortran STATIC nekadj_checkpoint.f90)
add_library(nekadj::checkpoint_fortran ALIAS nekadj_checkpoint_fortran)
set_target_properties(nekadj_checkpoint_fortran PROPERTIES EXPORT_NAME checkpoint_fortran
                      POSITION_INDEPENDENT_CODE ON
                      Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules)
target_include_directories(nekadj_checkpoint_fortran INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/modules>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/nekadj>)
target_link_libraries(nekadj_checkpoint_fortran PUBLIC nekadj::checkpoint)
