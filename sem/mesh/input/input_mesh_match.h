// Comparing two faces of an input mesh that may be partners. The first is rotated, and then moved
// so that their centers meet. The code that joins a mesh calls it.
#ifndef NEKADJ_SEM_MESH_INPUT_INPUT_MESH_MATCH_H
#define NEKADJ_SEM_MESH_INPUT_INPUT_MESH_MATCH_H

#include "sem/mesh/input/input_mesh_search.h"

typedef struct {
  int turn;      // of the partner, that brings its corners onto the face's; or -1
  bool opposite; // the two elements lie on opposite sides
  bool same_curve;
} FaceMatch;

FaceMatch faces_match(const FaceSearch *search, int face, int partner, Matrix rotation);

// Tells whether the corners meet, with the elements on opposite sides.
static inline bool faces_fit(const FaceSearch *search, int face, int partner, Matrix rotation) {
  const FaceMatch match = faces_match(search, face, partner, rotation);
  return match.turn >= 0 && match.opposite;
}

// Tells whether a face and its partner are in different places, and so periodic.
bool faces_are_apart(const FaceSearch *search, int face);

// Adds to a fit the face's corners, and those of the partner under a turn.
void faces_add_corners(const InputMesh *mesh, int face, int partner, int turn, MotionFit *fit);

#endif
