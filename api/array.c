#include "api/array.h"

#include <math.h>
#include <stdio.h>

typedef struct {
  char text[64];
} ShapeWords;

static ShapeWords words_of_shape(const nekadj_array *array) {
  ShapeWords words = {"a number"};
  if (array->dimensions == 1)
    snprintf(words.text, sizeof words.text, "a list of %zu", array->shape[0]);
  else if (array->dimensions == 2)
    snprintf(words.text, sizeof words.text, "a table of %zu x %zu", array->shape[0],
             array->shape[1]);
  else if (array->dimensions != 0)
    snprintf(words.text, sizeof words.text, "an array of %d dimensions", array->dimensions);
  return words;
}

bool array_check(const nekadj_array *array, nekadj_array wanted, Error *error) {
  const char *name = array->name ? array->name : "array";
  const size_t rows = array_rows(array), columns = array_columns(array);
  if (array->dimensions != wanted.dimensions || rows != array_rows(&wanted) ||
      columns != array_columns(&wanted))
    return error_set(error, ERROR_INPUT, "'%s' must be %s, and is %s", name,
                     words_of_shape(&wanted).text, words_of_shape(array).text);
  if (!array->values && rows * columns > 0)
    return error_set(error, ERROR_INPUT, "'%s' has no values", name);
  for (size_t i = 0; i < rows * columns; i++) {
    if (isfinite(array->values[i])) continue;
    error_set(error, ERROR_INPUT, "'%s' is not finite: it has %s", name,
              isnan(array->values[i]) ? "NaN" : "an infinity");
    return array->dimensions > 0 && error_suffix(error, " in row %zu", i / columns);
  }
  return true;
}

bool array_check_rows(const nekadj_array *array, size_t rows, Error *error) {
  const size_t columns = array_columns(array) ? array_columns(array) : 1;
  return array_check(
      array, (nekadj_array){.dimensions = array->dimensions > 1 ? 2 : 1, {rows, columns}}, error);
}

bool array_check_field(const nekadj_array *array, size_t rows, int components, Error *error) {
  const size_t columns = components == 2 && array_columns(array) == 2 ? 2 : 3;
  return array_check(array, (nekadj_array){.dimensions = components > 1 ? 2 : 1, {rows, columns}},
                     error);
}
