// A box of elements, and its division among ranks.
#ifndef NEKADJ_SEM_BOX_H
#define NEKADJ_SEM_BOX_H

#include <stdbool.h>

// Its boundaries are numbered xmin, xmax, ymin, ymax, zmin, zmax.
typedef struct {
  int dimension;
  int elements[3];        // 1 beyond the dimension
  const double *edges[3]; // elements + 1 increasing positions on each axis of the dimension
  bool periodic[3];
} Box;

// Ranks form a grid, in which at least one axis is undivided: each rank holds a pencil.
typedef struct {
  int ranks[3];
} BoxGrid;

// The grid of at most `ranks` ranks that leaves the busiest one the fewest elements.
BoxGrid box_choose_grid(const Box *box, int ranks);

// How many of `ranks` ranks the box can feed.
int box_usable_ranks(const Box *box, int ranks);

#endif
