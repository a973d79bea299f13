// A box of elements, as `[MESH] elements` describes it, and its division among ranks into pencils
// or blocks. mesh_create_box makes a mesh of it.
#ifndef NEKADJ_SEM_MESH_BOX_H
#define NEKADJ_SEM_MESH_BOX_H

#include <stdbool.h>

// Its boundaries are numbered xmin, xmax, ymin, ymax, zmin, zmax.
typedef struct {
  int dimension;
  int elements[3];        // 1 beyond the dimension
  const double *edges[3]; // elements + 1 increasing positions on each axis of the dimension
  bool periodic[3];
  bool in_blocks; // every axis may be divided among ranks, which the direct solver cannot take
} Box;

// Ranks form a grid. Unless the box is in blocks, one axis stays whole: each rank holds a pencil.
typedef struct {
  int ranks[3];
} BoxGrid;

// Chooses the grid of at most `ranks` ranks that leaves the busiest one the fewest elements.
BoxGrid box_choose_grid(const Box *box, int ranks);

// Tells whether the box is small enough for the direct solver to be the faster one.
bool box_suits_direct_solver(const Box *box, int order);

// Returns how many of `ranks` ranks would get elements of the box.
int box_usable_ranks(const Box *box, int ranks);

#endif
