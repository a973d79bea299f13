// Checks of the arrays that a caller gives. Nothing here is collective.
#ifndef NEKADJ_API_ARRAY_H
#define NEKADJ_API_ARRAY_H

#include <nekadj/nekadj.h>

#include "base/error.h"

// A number counts as one row, and a list as one column.
static inline size_t array_rows(const nekadj_array *array) {
  return array->dimensions > 0 ? array->shape[0] : 1;
}

static inline size_t array_columns(const nekadj_array *array) {
  return array->dimensions > 1 ? array->shape[1] : 1;
}

// Refuses an array, by its name, unless it has the wanted one's shape and is finite.
bool array_check(const nekadj_array *array, nekadj_array wanted, Error *error);

// The same for a list or a table of so many rows, with any columns.
bool array_check_rows(const nekadj_array *array, size_t rows, Error *error);

// The same for a field of so many components on so many points. A vector in 2D may lack its third
// column.
bool array_check_field(const nekadj_array *array, size_t rows, int components, Error *error);

#endif
