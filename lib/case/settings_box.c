// [MESH] for a box: its elements and their edges.
#include <math.h>

#include "lib/case/settings_readers.h"

enum { MOST_ELEMENTS_ON_AXIS = 1000000 };

static const char *const AXES[] = {"x", "y", "z"};

enum { SPACING_UNIFORM, SPACING_CHEBYSHEV };
static const Choice SPACINGS[] = {
    {"uniform", SPACING_UNIFORM}, {"chebyshev", SPACING_CHEBYSHEV}, {NULL, 0}};

static bool read_elements(Settings *settings, Error *error) {
  Box *box = &settings->box;
  const CaseValue elements = case_value(settings->file, "MESH", "elements");
  const CaseValue *counts = NULL;
  if (!case_value_list(elements, &box->dimension, &counts, error)) return false;
  if (box->dimension != 2 && box->dimension != 3)
    return case_value_refuse(elements, error, "expected two or three counts, separated by commas");
  double points = 1;
  box->elements[2] = 1;
  for (int axis = 0; axis < box->dimension; axis++) {
    int64_t count = 0;
    if (!case_value_count(counts[axis], 1, MOST_ELEMENTS_ON_AXIS, &count, error)) return false;
    box->elements[axis] = (int)count;
    points *= (double)count * (settings->order + 1);
  }
  // The bytes of a vector field must be countable too.
  return points * 3 * sizeof(double) < (double)INT64_MAX ||
         case_value_refuse(elements, error, "%.3g points are too many for 64-bit counts", points);
}

static bool refuse_third_axis(const CaseFile *file, Error *error) {
  const char *const keys[][2] = {{"MESH", "z"}, {"BOUNDARY", "zmin"}, {"BOUNDARY", "zmax"}};
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    if (case_file_has(file, keys[i][0], keys[i][1]))
      return case_file_refuse(file, keys[i][0], keys[i][1], error,
                              "%s: the mesh is 2D, as 'elements' has two counts", keys[i][1]);
  return true;
}

// Fills in the edges between the two ends.
static void space_edges(int spacing, int elements, double *edges) {
  const double length = edges[elements] - edges[0];
  for (int i = 1; i < elements; i++) {
    const double even = (double)i / elements;
    edges[i] = edges[0] + length * (spacing == SPACING_UNIFORM ? even : (1 - cos(M_PI * even)) / 2);
  }
}

static bool read_edges(Settings *settings, int axis, int spacing, Error *error) {
  const int elements = settings->box.elements[axis];
  const CaseValue value = case_value(settings->file, "MESH", AXES[axis]);
  const CaseValue *items = NULL;
  int count = 0;
  if (!case_value_list(value, &count, &items, error)) return false;
  if (count != 2 && count != elements + 1)
    return case_value_refuse(value, error,
                             "expected the two ends or all %d element edges, not %d value%s",
                             elements + 1, count, count == 1 ? "" : "s");
  double *edges = pool_doubles(&settings->pool, (size_t)elements + 1);
  if (!edges) return pool_check(&settings->pool, error);
  settings->box.edges[axis] = edges;
  for (int i = 0; i < count; i++) {
    double *edge = &edges[count == 2 ? i * elements : i];
    if (!case_value_number(items[i], edge, error)) return false;
  }
  if (count == 2) {
    if (edges[elements] <= edges[0])
      return case_value_refuse(value, error, "the ends must increase, but %.15g follows %.15g",
                               edges[elements], edges[0]);
    space_edges(spacing, elements, edges);
  }
  if (!isfinite(edges[elements] - edges[0]))
    return case_value_refuse(value, error, "the box is too long");
  for (int i = 0; i < elements; i++)
    if (edges[i + 1] <= edges[i])
      return case_value_refuse(value, error, "the edges must increase, but %.15g follows %.15g",
                               edges[i + 1], edges[i]);
  return true;
}

bool settings_read_box(Settings *settings, Error *error) {
  int spacing = 0;
  if (!read_elements(settings, error) ||
      !case_value_choice(case_value(settings->file, "MESH", "spacing"), SPACINGS, &spacing, error))
    return false;
  if (settings->box.dimension == 2 && !refuse_third_axis(settings->file, error)) return false;
  for (int axis = 0; axis < settings->box.dimension; axis++)
    if (!read_edges(settings, axis, spacing, error)) return false;
  settings->dimension = settings->box.dimension;
  return true;
}
