// The directions that a mesh's constraints rest on: the normals of its symmetry planes, and the
// turns between its periodic faces. The shape derivative holds them still, so a gradient refuses a
// parameter that changes one.
#ifndef NEKADJ_ADJOINT_CONTROLS_ORIENTATION_H
#define NEKADJ_ADJOINT_CONTROLS_ORIENTATION_H

#include "adjoint/controls/design.h"

// Collective. Tries each parameter that moves the mesh, and leaves the design with no change.
bool orientation_check(Design *design, Error *error);

#endif
