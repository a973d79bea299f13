// The directions in which symmetry holds the velocity at zero: the normals of the planes that meet
// at a node, at any angle, and those across the axis of a turned periodic pair. boundary.c makes
// them a part of M.
#ifndef NEKADJ_SEM_OPERATORS_SYMMETRY_H
#define NEKADJ_SEM_OPERATORS_SYMMETRY_H

#include "sem/operators/boundary.h"

// Collective. `fixed` is a field that is not zero where a component is fixed. A node whose held
// directions are axes gets those marked too, and any other a projector in `boundary->slanted`,
// which lives in the pool, as `boundary->axial` does. Refuses a symmetry boundary that is curved.
bool symmetry_constrain(Boundary *boundary, Pool *pool, double *fixed, Error *error);

#endif
