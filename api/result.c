#include "api/result.h"

#include <string.h>

#include "base/parallel.h"

nekadj_result *result_create(MPI_Comm comm, Error *error) {
  return pool_create_owner(comm, sizeof(nekadj_result), error);
}

const char *result_name(nekadj_result *result, const char *group, const char *name) {
  return pool_format(&result->pool, "%s/%s", group, name);
}

double *result_add(nekadj_result *result, nekadj_array array, bool spread) {
  if (result->count == result->capacity) {
    ResultItem *items =
        pool_grow(&result->pool, result->items, sizeof *items, &result->capacity, result->count);
    if (!items) return NULL;
    result->items = items;
  }
  double *values = pool_doubles(&result->pool, array_rows(&array) * array_columns(&array));
  array.values = values;
  if (values && array.name) result->items[result->count++] = (ResultItem){array, spread};
  return values;
}

void result_add_number(nekadj_result *result, const char *name, double value) {
  double *room = result_add(result, (nekadj_array){.name = name}, false);
  if (room) *room = value;
}

void result_add_list(nekadj_result *result, const char *name, size_t count, const double *values,
                     size_t stride) {
  double *room = result_add(result, (nekadj_array){name, 1, {count}, NULL}, false);
  for (size_t i = 0; room && i < count; i++) room[i] = values[i * stride];
}

void result_add_dataset(nekadj_result *result, const Points *points, Dataset dataset) {
  if (!dataset.name) return;
  const size_t columns = dataset_columns(dataset.kind);
  const nekadj_array array = {dataset.name + (dataset.name[0] == '/'),
                              columns > 1 ? 2 : 1,
                              {points->count, columns > 1 ? columns : 0},
                              NULL};
  double *room = result_add(result, array, true);
  if (room) points_fill(points, dataset, (Columns){room, columns});
}

void result_take_datasets(nekadj_result *result, const Points *points, Datasets *list) {
  for (int i = 0; i < list->count; i++) result_add_dataset(result, points, list->items[i]);
  list->count = 0;
}

void result_add_mesh(nekadj_result *result, const Points *points) {
  double *positions =
      result_add(result, (nekadj_array){"mesh/points", 2, {points->count, 3}, NULL}, true);
  double *mass = result_add(result, (nekadj_array){"mesh/mass", 1, {points->count}, NULL}, true);
  if (positions) points_fill_positions(points, positions);
  if (mass) points_fill_mass(points, mass);
}

// Every rank has the item's place, though only those that are not idle have the item yet.
static bool share_item(nekadj_result *result, int index, MPI_Comm comm, bool idle, Error *error) {
  ResultItem item = idle ? (ResultItem){0} : result->items[index];
  char *name = (char *)item.array.name;
  double *values = (double *)item.array.values;
  int length = idle ? 0 : (int)strlen(name);
  MPI_Bcast(&item, sizeof item, MPI_BYTE, 0, comm);
  MPI_Bcast(&length, 1, MPI_INT, 0, comm);
  if (item.spread) item.array.shape[0] = 0;
  if (idle) {
    item.array.name = name = pool_take(&result->pool, length + 1, 1);
    values = result_add(result, item.array, item.spread);
  }
  // An active rank has the same name already, perhaps as a constant.
  char *copy = idle || parallel_rank(comm) == 0 ? name : pool_take(&result->pool, length + 1, 1);
  if (!pool_agree(&result->pool, comm, error)) return false;
  MPI_Bcast(copy, length, MPI_CHAR, 0, comm);
  MPI_Bcast(values, (int)(array_rows(&item.array) * array_columns(&item.array)), MPI_DOUBLE, 0,
            comm);
  return true;
}

bool result_share(nekadj_result *result, MPI_Comm comm, bool idle, Error *error) {
  const int count = (int)parallel_max(comm, result->count);
  for (int i = 0; i < count; i++)
    if (!share_item(result, i, comm, idle, error)) return false;
  return true;
}

const nekadj_array *nekadj_item(const nekadj_result *result, int index) {
  return result && index >= 0 && index < result->count ? &result->items[index].array : NULL;
}

const nekadj_array *nekadj_find(const nekadj_result *result, const char *name) {
  for (int i = 0; result && name && i < result->count; i++)
    if (strcmp(result->items[i].array.name, name) == 0) return &result->items[i].array;
  return NULL;
}

void nekadj_free(nekadj_result **result) {
  if (!result || !*result) return;
  pool_free(&(*result)->pool);
  *result = NULL;
}
