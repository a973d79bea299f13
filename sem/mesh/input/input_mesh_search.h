// A search for an input mesh's faces by their centers, which are sorted along one direction. It
// serves to find an element's neighbors, and the faces that a Gmsh file labels. Nothing here is
// collective.
#ifndef NEKADJ_SEM_MESH_INPUT_INPUT_MESH_SEARCH_H
#define NEKADJ_SEM_MESH_INPUT_INPUT_MESH_SEARCH_H

#include "sem/mesh/input/input_mesh.h"

typedef struct {
  const InputMesh *mesh;
  double *tolerances; // [element]: how far apart two copies of one of its points may lie
  size_t count;
  struct FaceHeight *sorted;
} FaceSearch;

// Sorts the faces for a search that lives in the pool. Fails on an element with two corners in one
// place.
bool face_search_init(FaceSearch *search, Pool *pool, const InputMesh *mesh, Error *error);

// Finds faces whose centers are within `tolerance` of a point, up to `most` of them. Returns how
// many it found.
int face_search_find(const FaceSearch *search, Point center, double tolerance, int most,
                     int *faces);

#endif
