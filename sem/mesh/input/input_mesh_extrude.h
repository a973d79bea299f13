// Extrusion of a 2D input mesh along z. The settings plan it, and the mesh is then joined in its
// plane, so that messages speak of the file's own elements. The layers are made only when they are
// dealt out, once they are known to fit in memory. Nothing here is collective.
#ifndef NEKADJ_SEM_MESH_INPUT_INPUT_MESH_EXTRUDE_H
#define NEKADJ_SEM_MESH_INPUT_INPUT_MESH_EXTRUDE_H

#include "sem/mesh/input/input_mesh.h"

// Records the plan in the outline, and adds two last labels, zmin and zmax, for the new faces.
bool input_mesh_plan_extrusion(InputMesh *mesh, Extrusion extrusion, Error *error);

// Makes the layers of a joined plane, themselves joined, in the pool. Where the plane has no
// elements, as on all ranks but the first, they get only their outline. NULL if that fails.
InputMesh *input_mesh_extrude(const InputMesh *plane, Pool *pool, Error *error);

#endif
