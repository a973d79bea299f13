// The orbit of a periodic node: the places that the motions of its pairs take it to, one after
// another, with the rotation to each. turns_find.c looks up each element's copy of the node there.
#ifndef NEKADJ_SEM_MESH_ORBIT_H
#define NEKADJ_SEM_MESH_ORBIT_H

#include <stdint.h>

#include "sem/mesh/motion.h"

// Three motions and their inverses, three at a time, make no more than 187.
enum { MOST_IMAGES = 256 };

typedef struct {
  Point position;
  Matrix rotation;
} Image;

typedef struct {
  int count;
  Image images[MOST_IMAGES]; // the node itself is first
  Matrix across;             // as in AxisNode; zero unless a rotation leaves the node in place
} Orbit;

// `pairs` has a bit for each of the motions that applies. Places are one if they are much closer
// than `spacing`, the distance to the next node.
void orbit_find(Orbit *orbit, Point position, double spacing, uint64_t pairs,
                const Motion *motions);

const Image *orbit_nearest(const Orbit *orbit, Point position);

#endif
