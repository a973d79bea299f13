// Closing the gaps between joined elements.
#ifndef NEKADJ_SEM_MESH_INPUT_INPUT_MESH_WELD_H
#define NEKADJ_SEM_MESH_INPUT_INPUT_MESH_WELD_H

#include "sem/mesh/input/input_mesh_search.h"

// Not collective. A .re2 file stores a point once for each element, often rounded differently, and
// flow leaks through the gaps. This moves all copies of a point onto the lowest of them, which does
// not depend on the elements' numbers. Periodic partners stay where they are.
void input_mesh_weld(const FaceSearch *search);

#endif
