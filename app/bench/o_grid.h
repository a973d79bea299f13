// The meshes of `nekadj bench meshes`: O-grids of second-order quadrilaterals about the origin, in
// Gmsh's format 2.2. A ring's circle has the diameter 1, and its layers grow away from it.
#ifndef NEKADJ_APP_BENCH_O_GRID_H
#define NEKADJ_APP_BENCH_O_GRID_H

#include <stdbool.h>
#include <stdio.h>

typedef enum {
  O_GRID_WAKE, // outside the circle, with the boundaries `wall`, `inlet` and `outlet`
  O_GRID_PIPE, // inside it, around a square core, with the boundary `wall`
} OGridKind;

typedef struct {
  OGridKind kind;
  int quarter; // elements along a quarter of the circle
  int layers;
} OGrid;

// Prints an OGrid, for files_write.
bool o_grid_print(const void *grid, FILE *stream);

#endif
