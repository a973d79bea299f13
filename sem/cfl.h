// The Courant number.
#ifndef NEKADJ_SEM_CFL_H
#define NEKADJ_SEM_CFL_H

#include "sem/space.h"

// One over the reference spacing of an element's nodes: [axis][element_size]. Check the pool after.
double *cfl_inverse_spacing(Pool *pool, const Mesh *mesh);

// Collective. The CFL number of a step of unit length.
double cfl_rate(const Space *space, const double *inverse_spacing, const double *velocity);

#endif
