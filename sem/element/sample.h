// Sum factorization for a batch of elements, fused so that the grid of points is never stored. A
// field goes from its nodes to planes of points along z, from one plane to rows along y, and from a
// few rows to their points along x. The transposes go back through the same arrays. In 2D the nodes
// are the only plane. Convection and the divergence call it.
#ifndef NEKADJ_SEM_ELEMENT_SAMPLE_H
#define NEKADJ_SEM_ELEMENT_SAMPLE_H

#include "sem/element/axis_basis.h"

// What is wanted at the points is a set. Bit a stands for the slope along axis a.
enum { SAMPLE_SLOPES = 7, SAMPLE_VALUES = 8 };

// A copy may have other wants, another basis of the same sizes, and one with fewer points along z.
typedef struct {
  const AxisBasis *basis, *along_z;
  unsigned wanted;
  int dimension;
  ReadAhead *ahead;          // or NULL
  LaneField nodal;           // [z][y][component][x]
  Lanes *planes[2];          // the values and the slopes along z: [plane][y][component][x]
  Lanes *rows[3];            // the values and the slopes along y and z: [row][component][x]
  Lanes *values, *slopes[3]; // [row][component][point]
} Sample;

// Returns the number of vectors in a sample that holds the points of so many rows at a time.
size_t sample_size(const AxisBasis *basis, int dimension, int components, int rows);

// Lays a sample out in that much room.
Sample sample_place(const AxisBasis *basis, int dimension, int components, int rows, Lanes *room);

static inline int sample_plane_count(const Sample *sample) {
  return sample->dimension == 3 ? sample->along_z->points : 1;
}

// The three stages. `pass` is axis_evaluate, or its transpose for the way back.

static inline void sample_planes(const Sample *sample, AxisPass *pass) {
  if (sample->dimension < 3) return;
  const LineStrides strides = {sample->nodal.plane, 1};
  const LineSet lines = {(int)sample->nodal.row * sample->basis->nodes, strides, strides, false,
                         sample->ahead};
  pass(sample->along_z, &lines, sample->nodal.values,
       sample->wanted & (SAMPLE_VALUES | 3) ? sample->planes[0] : NULL,
       sample->wanted & 4 ? sample->planes[1] : NULL);
}

static inline void sample_rows(const Sample *sample, AxisPass *pass, int plane) {
  const LineStrides strides = {sample->nodal.row, 1};
  const LineSet lines = {(int)sample->nodal.row, strides, strides, false, sample->ahead};
  const ptrdiff_t at = plane * sample->nodal.plane;
  const bool solid = sample->dimension == 3;
  pass(sample->basis, &lines, solid ? sample->planes[0] + at : sample->nodal.values,
       sample->wanted & (SAMPLE_VALUES | 1) ? sample->rows[0] : NULL,
       sample->wanted & 2 ? sample->rows[1] : NULL);
  if (solid && sample->wanted & 4)
    pass(sample->basis, &lines, sample->planes[1] + at, sample->rows[2], NULL);
}

static inline void sample_points(const Sample *sample, AxisPass *pass, int first_row, int rows) {
  const AxisBasis *basis = sample->basis;
  const LineSet lines = {
      rows * sample->nodal.components, {1, basis->nodes}, {1, basis->points}, false, sample->ahead};
  const ptrdiff_t at = first_row * sample->nodal.row;
  pass(basis, &lines, sample->rows[0] + at, sample->wanted & SAMPLE_VALUES ? sample->values : NULL,
       sample->wanted & 1 ? sample->slopes[0] : NULL);
  for (int axis = 1; axis < sample->dimension; axis++)
    if (sample->wanted >> axis & 1)
      pass(basis, &lines, sample->rows[axis] + at, sample->slopes[axis], NULL);
}

#endif
