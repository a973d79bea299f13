// Convection C(u): the integral of v . (u . grad u). Nothing here communicates.
#ifndef NEKADJ_SEM_OPERATORS_CONVECTION_H
#define NEKADJ_SEM_OPERATORS_CONVECTION_H

#include "sem/space/space.h"

typedef struct Convection Convection;

// With `dealias` it integrates on 3/2 as many Gauss points; without, on the velocity nodes.
// It lives in the pool. Check the pool after.
Convection *convection_create(Pool *pool, const Space *space, bool dealias);

// load -= C(velocity)
void convection_subtract(const Convection *convection, const double *velocity, double *load);

// load -= C's derivative at `velocity`, applied to `change`
void convection_derivative_subtract(const Convection *convection, const double *velocity,
                                    const double *change, double *load);

// load -= the transpose of C's derivative at `velocity`, applied to `adjoint`: the integral of
// adjoint . (v . grad velocity + velocity . grad v).
void convection_transpose_subtract(const Convection *convection, const double *velocity,
                                   const double *adjoint, double *load);

#endif
