// The list of arrays that go into a field file. Those of a state follow from its description, so a
// new field is written without a change here. Only the last function is collective.
#ifndef NEKADJ_LIB_OUTPUT_DATASETS_H
#define NEKADJ_LIB_OUTPUT_DATASETS_H

#include "adjoint/controls/design.h"
#include "io/fields/dataset.h"
#include "lib/case/settings.h"
#include "sem/stepping/sweep.h"

// The list and its names live in the pool: check that before writing. The values outlive the list.
typedef struct {
  Pool *pool;
  int count;
  int64_t capacity;
  Dataset *items;
} Datasets;

// Adds one dataset as it is.
void datasets_add(Datasets *list, Dataset dataset);

// Adds the values of one field, as GROUP/NAME.
void datasets_add_field(Datasets *list, const char *group, const char *name, const Field *field,
                        const double *values);

// Adds each field of an array that holds them all, as GROUP/FIELD.
void datasets_add_fields(Datasets *list, const char *group, const Operators *operators,
                         const double *values);

// Adds the solution among the parts of a flow's state under /final, with the fields that the rule
// derives from it.
void datasets_add_solution(Datasets *list, const OutputRule *output, const Flow *flow,
                           const StateParts *parts);

// Adds a finished sweep's means under /mean, if they cover any time.
void datasets_add_means(Datasets *list, const Sweep *sweep);

// Adds the walls' normal sensitivity, if a design's gradient has a part for the shape. Collective.
bool datasets_add_normal(Datasets *list, const Design *design, const double *gradient,
                         Error *error);

#endif
