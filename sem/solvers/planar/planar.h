// The exact solver for any mesh in two dimensions, by sparse Cholesky factors in nested-dissection
// order, and for short steps by conjugate gradients. Its methods are PLANAR_SOLVER. This is what
// its callers need to know beforehand.
#ifndef NEKADJ_SEM_SOLVERS_PLANAR_PLANAR_H
#define NEKADJ_SEM_SOLVERS_PLANAR_PLANAR_H

// Estimates the bytes of the factors on all ranks, for a mesh that is about as long as it is wide.
// `systems` counts the Helmholtz matrices: one for each scalar, and one or two for the velocity.
double planar_factor_bytes(double elements, int order, int systems);

#endif
