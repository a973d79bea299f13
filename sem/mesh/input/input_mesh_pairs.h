// Sorting an input mesh's periodic faces into pairs, each with one rigid motion. input_mesh_join
// calls it once neighbors and translates have their partners. Nothing here is collective.
#ifndef NEKADJ_SEM_MESH_INPUT_INPUT_MESH_PAIRS_H
#define NEKADJ_SEM_MESH_INPUT_INPUT_MESH_PAIRS_H

#include "sem/mesh/input/input_mesh_search.h"

// Joins the loose faces that are turned copies, numbers the pairs, and gives their motions:
// [MOST_PAIRS]. A face that no motion fits is left as it was, for the caller to refuse.
bool input_mesh_find_pairs(InputMesh *mesh, const FaceSearch *search, Pool *scratch,
                           Motion *motions, Error *error);

#endif
