// One array of a field file, and its values on an element. The writers of both formats take these,
// so what is derived from a field is worked out on its way, and takes no memory. Nothing here is
// collective.
#ifndef NEKADJ_IO_FIELDS_DATASET_H
#define NEKADJ_IO_FIELDS_DATASET_H

#include "sem/measures/vortex.h"

typedef enum {
  DATASET_VELOCITY,  // a field, written as P x 3
  DATASET_SCALAR,    // a field of one component, written as P
  DATASET_PRESSURE,  // a pressure, interpolated to the velocity nodes and written as P
  DATASET_TENSOR,    // a field of sem/space/tensor.h, written as P x 6
  DATASET_VORTICITY, // a velocity, whose curl is written as P x 3
  DATASET_Q,         // a velocity, whose Q is written as P
  DATASET_POSITIONS  // [element][axis][element_size], written as P x 3
} DatasetKind;

typedef struct {
  const char *name; // such as "/final/velocity"
  DatasetKind kind;
  const double *values;
  double scale;           // multiplies what is written
  const double *spanwise; // the third column of a velocity in 2D, [node]; or NULL
} Dataset;

typedef struct {
  double time;
  int64_t step;
} Instant;

// Returns the time and the step of a dataset in a file that is written at the instant `now`. Those
// under /final belong to that instant. The others, which are of the whole run, go with its start.
Instant dataset_instant(const Dataset *dataset, double start_time, Instant now);

int dataset_columns(DatasetKind kind);

enum { DATASET_ARRAYS = VORTEX_ARRAYS };

// Gives [column][element_size], with zeros for what a 2D mesh lacks. `values` has room for
// DATASET_ARRAYS columns.
void dataset_evaluate(const Dataset *dataset, const Space *space, LocalIndex element,
                      double *values);

#endif
