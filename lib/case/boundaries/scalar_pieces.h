// Lays a scalar's codes on a rank's mesh, for simulation_from_case: each face gets its piece, and
// the numbers in the records of T, F and C become nodal values.
#ifndef NEKADJ_LIB_CASE_BOUNDARIES_SCALAR_PIECES_H
#define NEKADJ_LIB_CASE_BOUNDARIES_SCALAR_PIECES_H

#include "lib/case/boundaries/scalar_codes.h"
#include "sem/operators/boundary.h"

// Gives the pieces, and the conditions of those that take the records' numbers: [piece]. All live
// in the pool. Collective.
bool scalar_pieces_load(Pool *pool, const Space *space, const ScalarCodes *codes,
                        Boundaries *pieces, BoundaryCondition *conditions, Error *error);

#endif
