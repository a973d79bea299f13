// Probes: the velocity and the pressure at given points, by each element's own polynomials. The
// history and the misfit of a table read them.
#ifndef NEKADJ_SEM_MEASURES_PROBE_H
#define NEKADJ_SEM_MEASURES_PROBE_H

#include "sem/measures/linear_functional.h"
#include "sem/space/shape_load.h"

// Collective. For points of [probe][3], makes functionals of [probe][dimension + 1] in the pool:
// one for each component, and one for the pressure. Refuses a point outside the mesh. Where
// elements meet the pressure has several values: the first element's is taken.
bool probes_create(Pool *pool, const Space *space, int count, const double *points,
                   LinearFunctional *functionals, Error *error);

// Adds the derivative by the mesh's shape of the sum of weights times a probe's components of a
// velocity. The probe stays where it is while its element moves. Not collective.
void probe_add_shape(const LinearFunctional *functionals, const Space *space,
                     const double *velocity, const double *weights, const ShapeLoad *shape);

#endif
