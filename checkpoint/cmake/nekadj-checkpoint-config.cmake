# Gives nekadj::checkpoint, and nekadj::checkpoint_fortran if the module was built.
include("${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/nekadj-checkpoint-targets.cmake")
