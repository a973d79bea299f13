// Gauss-Lobatto quadrature on the nodes of a rank's elements, or of some of its boundaries, in the
// tiles that integral.c takes one at a time: a batch of elements, or one side of them. Nothing here
// communicates.
#ifndef NEKADJ_SEM_MEASURES_QUADRATURE_H
#define NEKADJ_SEM_MEASURES_QUADRATURE_H

#include "sem/element/lanes.h"
#include "sem/space/space.h"

enum { WHOLE_ELEMENT = -1 };

// The arrays hold the tile's points, in the order of the nodes. A lane that has no such side has
// the weight zero.
typedef struct {
  LocalIndex batch;
  int side; // or WHOLE_ELEMENT
  int count;
  Lanes *weights;
  Lanes *normals[3];   // out of the fluid; NULL in the volume
  Lanes *positions[3]; // those that were asked for
} QuadratureTile;

// The points of a tile that lie in one plane of nodes. There may be none.
typedef struct {
  const QuadratureTile *tile;
  int plane;
  int first, count; // among the tile's points
  int start, step;  // among the plane's nodes
  int nodes;        // of the plane
} QuadratureStrip;

typedef struct {
  LocalIndex count;
  QuadratureTile *tiles;
} Quadrature;

// `boundaries` is as for integral_create, and `axes` is the set of the coordinates to keep. The
// quadrature lives in the pool. Check the pool after.
Quadrature quadrature_create(Pool *pool, const Space *space, const bool *boundaries, unsigned axes);

QuadratureStrip quadrature_strip(const Mesh *mesh, const QuadratureTile *tile, int plane);

// Moves a strip's points to the front of an array of its plane's nodes; and the transpose of that.
void quadrature_pick(const QuadratureStrip *strip, Lanes *plane);
void quadrature_put_back(const QuadratureStrip *strip, Lanes *plane);

#endif
