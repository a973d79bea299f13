nekadj_layer(sem element mesh mesh/input space measures operators shape solvers solvers/direct
             solvers/iterative solvers/planar stepping linear redistribution)
target_link_libraries(nekadj_sem PUBLIC nekadj_base
                      PRIVATE $<TARGET_NAME_IF_EXISTS:XSMM::XSMM> MUMPS::MUMPS PkgConfig::LAPACKE
                              PkgConfig::OPENBLAS METIS::METIS HYPRE::HYPRE)

# Unrolled and with a sanitizer's checks, these kernels would take minutes to compile.
if(NEKADJ_SANITIZE)
  set_source_files_properties(element/nested_basis.c PROPERTIES COMPILE_OPTIONS -O0)
endif()

# In a b + c d, GCC 15 may fuse one product in a vector loop and the other in its remainder. Two
# ranks' copies of a node would then round differently.
set_source_files_properties(solvers/iterative/helmholtz.c space/projectors.c stepping/subcycling.c
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
