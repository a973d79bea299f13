// The welding of an input mesh, which input_mesh_join does last. A .re2 file stores a point once
// for each element, often rounded differently, and flow would leak through the gaps between the
// copies.
#ifndef NEKADJ_SEM_MESH_INPUT_INPUT_MESH_WELD_H
#define NEKADJ_SEM_MESH_INPUT_INPUT_MESH_WELD_H

#include "sem/mesh/input/input_mesh_search.h"

// Moves all copies of a point onto the lowest of them, which does not depend on the elements'
// numbers. Periodic partners stay where they are. Not collective.
void input_mesh_weld(const FaceSearch *search);

#endif
