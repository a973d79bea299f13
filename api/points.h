// A rank's points as a caller sees them: a row for each node of each element, as in fields.h5. This
// turns such tables into the solver's fields and loads, and back. Only the first two functions are
// collective.
#ifndef NEKADJ_API_POINTS_H
#define NEKADJ_API_POINTS_H

#include "api/array.h"
#include "io/fields/dataset.h"

typedef struct {
  const Space *space;
  size_t count;
  // Of the mesh as the case gives it, wherever the controls have moved it.
  double *mass;         // [point]
  double *inverse_mass; // [node]

  double *scratch; // [DATASET_ARRAYS][element_size]
  double *load;    // scratch
} Points;

// Some columns of a table, with a row for each point.
typedef struct {
  double *values; // the first of them
  size_t stride;  // from row to row
} Columns;

// The points live in the pool.
bool points_init(Points *points, Pool *pool, const Space *space, Error *error);

// Checks a caller's field of so many components, and gives its L2 projection onto the continuous
// ones. One that is continuous keeps its bits.
bool points_take_field(const Points *points, const nekadj_array *array, int components,
                       double *field, Error *error);

// load += B columns
void points_add_load(const Points *points, Columns columns, int components, double *load);

// Writes a dataset's columns.
void points_fill(const Points *points, Dataset dataset, Columns columns);

// Write the mesh as it now is: three columns of positions, and one of weights.
void points_fill_positions(const Points *points, double *positions);
void points_fill_mass(const Points *points, double *mass);

#endif
