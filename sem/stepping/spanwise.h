// The problem of small disturbances in 3D of a flow in 2D, with one wavenumber b along z. The
// velocity in the plane, the scalars and the pressure vary as cos(b z), and the velocity w along z
// as sin(b z), so that all stay real and live on the plane's mesh.
//
// The flow carries w as it does a scalar, diffusion gains b^2, and the divergence gains b w. Such a
// problem is for the planar solver, and only for projections, frozen tangents and discrete adjoints
// without an objective, about a state whose w is zero.
#ifndef NEKADJ_SEM_STEPPING_SPANWISE_H
#define NEKADJ_SEM_STEPPING_SPANWISE_H

#include "sem/stepping/problem.h"

// Not collective. The posed problem has the plane's fields and then w, as one more scalar. It has
// no initial values, no sources but reactions, and no fixed flow rate. It lives in the pool, and
// what the plane problem points at outlives it.
bool spanwise_pose(Pool *pool, const Problem *plane, double wavenumber, Problem *posed,
                   Error *error);

#endif
