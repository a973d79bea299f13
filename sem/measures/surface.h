// Integrals over a boundary, by Gauss-Lobatto quadrature on the nodes of its faces: forces, heat
// flows and areas. The history, the boundary conditions and the controls call them. Nothing here
// communicates.
#ifndef NEKADJ_SEM_MEASURES_SURFACE_H
#define NEKADJ_SEM_MEASURES_SURFACE_H

#include "sem/measures/linear_functional.h"

// The fluid's force on a boundary, along a direction and over the density: the integral of
// p n - nu (grad u + grad u') n. The velocity's part of the reading is for nu = 1. The functional
// lives in the pool. Check the pool after.
LinearFunctional surface_force(Pool *pool, const Space *space, int boundary,
                               const double direction[3]);

// Adds to a functional the flow of a scalar into the fluid by conduction through a face, for a unit
// conductivity: the integral of grad T . n. The new term lives in the pool. Check the pool after.
void surface_add_conduction(LinearFunctional *functional, Pool *pool, const Space *space,
                            BoundaryFace face);

// Gives the normals out of the fluid at the points of an element's side, each times its share of
// the area: [side_size][3]. Spares the first three scratch arrays, which have room for them.
void surface_weighted_normals(const Space *space, LocalIndex element, int side, double *normals);

// Adds this rank's quadrature weights of a boundary: [node].
void surface_add_areas(const Space *space, int boundary, double *areas);

// Does the same for one face, with a factor.
void surface_add_face_areas(const Space *space, BoundaryFace face, double factor, double *areas);

#endif
