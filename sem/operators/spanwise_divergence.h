// What a velocity along z adds to the weak divergence on a mesh in 2D, if it varies as w sin(b z)
// and the pressure as cos(b z). That is b J w, where J w is the integral of q w for each pressure
// basis function q. The projection and the planar solver call it. Nothing here communicates.
#ifndef NEKADJ_SEM_OPERATORS_SPANWISE_DIVERGENCE_H
#define NEKADJ_SEM_OPERATORS_SPANWISE_DIVERGENCE_H

#include "sem/operators/divergence.h"

// pressure += factor J field, and load += factor J' pressure, for one component.
void spanwise_divergence_add(const Space *space, double factor, const double *field,
                             double *pressure);
void spanwise_divergence_transpose_add(const Space *space, double factor, const double *pressure,
                                       double *load);

// For elements that are taken apart: the pressure of the divergence's room += factor J nodal, and
// nodal = factor J' times that pressure. `nodal` is [element_size].
void spanwise_divergence_in_room(const Space *space, LocalIndex batch, double factor, Lanes *nodal);
void spanwise_divergence_transpose_in_room(const Space *space, LocalIndex batch, double factor,
                                           Lanes *nodal);

#endif
