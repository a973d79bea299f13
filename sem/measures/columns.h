// The columns that a function under an integral reads, at the points of a quadrature's tile: the
// fields, their gradients and the pressure. They are made a strip at a time, so that the function
// finds them in the cache, and only as far as it reads them. The transposes take its derivatives by
// the columns back to the nodes. Only integral.c and eshelby.c call it, in the order of this file.
#ifndef NEKADJ_SEM_MEASURES_COLUMNS_H
#define NEKADJ_SEM_MEASURES_COLUMNS_H

#include "sem/measures/quadrature.h"

// The fields' columns, or the derivatives by them. A strip's points are at the front of its plane.
typedef struct {
  LaneField values, slopes[3], pressure;
  double **columns; // the last strip's, as the function takes them
} ColumnRoom;

typedef struct {
  const Space *space;
  const bool *reads; // [column]
  bool *gathered;    // [component]
  unsigned *axes;    // [component]: the set of those along which the tile takes its slopes
  const struct AxisBasis *from_pressure;
  ColumnRoom at, by; // the latter holds one strip
  Lanes *scratch;
} Columns;

// They live in the pool, and the space and `reads` outlive them. Check the pool after.
Columns columns_create(Pool *pool, const Space *space, const bool *reads);

// Starts on a tile. With `whole_gradients`, a component has all its slopes if any is read.
void columns_gather(const Columns *self, const QuadratureTile *tile, const double *values,
                    const double *pressure, bool whole_gradients);

PointColumns columns_sample(const Columns *self, const QuadratureStrip *strip, double time);

// Zeroes the derivatives by a strip's columns, for the function to add to; or only those by the
// slopes that it does not read.
void columns_clear_bars(const Columns *self, const QuadratureStrip *strip, bool unread_only);

// The derivatives by the strip's plane of nodes take the place of its columns.
void columns_sample_transpose(const Columns *self, const QuadratureStrip *strip);

// After that of each strip, adds `factor` times them to a load and to a pressure. Either may be
// NULL.
void columns_gather_transpose(const Columns *self, const QuadratureTile *tile, double factor,
                              double *load, double *by_pressure);

#endif
