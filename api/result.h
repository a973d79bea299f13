// A result while it is being made: named arrays in a pool, which is checked once at the end. A name
// may be NULL if there was no memory for it. Only the first and the last function are collective.
#ifndef NEKADJ_API_RESULT_H
#define NEKADJ_API_RESULT_H

#include "api/points.h"
#include "lib/output/datasets.h"

typedef struct {
  nekadj_array array;
  bool spread; // it has a row for each of this rank's points
} ResultItem;

struct nekadj_result {
  Pool pool;
  int count;
  int64_t capacity;
  ResultItem *items;
};

// Returns NULL on every rank or on none.
nekadj_result *result_create(MPI_Comm comm, Error *error);

// Returns "GROUP/NAME", in the pool.
const char *result_name(nekadj_result *result, const char *group, const char *name);

// Adds zeros of a name and a shape, and returns them to be filled in; or NULL.
double *result_add(nekadj_result *result, nekadj_array array, bool spread);

// Add a number, and a list whose values lie `stride` apart.
void result_add_number(nekadj_result *result, const char *name, double value);
void result_add_list(nekadj_result *result, const char *name, size_t count, const double *values,
                     size_t stride);

// Add a dataset, under its name without any leading slash; and a list of them, which is emptied.
void result_add_dataset(nekadj_result *result, const Points *points, Dataset dataset);
void result_take_datasets(nekadj_result *result, const Points *points, Datasets *list);

// Adds the mesh as it now is.
void result_add_mesh(nekadj_result *result, const Points *points);

// Gives the `idle` ranks a copy of rank 0's result, with no rows of what is spread.
bool result_share(nekadj_result *result, MPI_Comm comm, bool idle, Error *error);

#endif
