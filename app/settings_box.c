#include <math.h>

#include "app/settings_parts.h"

enum { MOST_ELEMENTS_ON_AXIS = 1000000 };

static const char *const AXES[] = {"x", "y", "z"};
static const char *const FACES[] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};

enum { SPACING_UNIFORM, SPACING_CHEBYSHEV };
static const Choice SPACINGS[] = {
    {"uniform", SPACING_UNIFORM}, {"chebyshev", SPACING_CHEBYSHEV}, {NULL, 0}};
static const Choice CONDITIONS[] = {
    {"wall", BOUNDARY_WALL},         {"velocity", BOUNDARY_VELOCITY}, {"outflow", BOUNDARY_OUTFLOW},
    {"symmetry", BOUNDARY_SYMMETRY}, {"periodic", BOUNDARY_PERIODIC}, {NULL, 0}};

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

static bool read_condition(CaseValue value, int dimension, BoundaryCondition *condition,
                           Error *error) {
  CaseValue name = {0}, arguments = {0};
  int kind = 0;
  if (!case_value_call(value, &name, &arguments, error) ||
      !case_value_choice(name, CONDITIONS, &kind, error))
    return false;
  condition->kind = (BoundaryKind)kind;
  if (kind != BOUNDARY_VELOCITY)
    return !arguments.text || case_value_refuse(value, error, "'%s' takes no values", name.text);
  if (!arguments.text)
    return case_value_refuse(value, error,
                             "'velocity' needs its components, as in velocity(1, 0%s)",
                             dimension == 3 ? ", 0" : "");
  return case_value_vector(arguments, dimension, &condition->velocity, error);
}

static bool read_boundaries(Settings *settings, Error *error) {
  Box *box = &settings->box;
  const int count = 2 * box->dimension;
  BoundaryCondition *conditions = pool_take(&settings->pool, (size_t)count, sizeof *conditions);
  if (!conditions) return pool_check(&settings->pool, error);
  settings->problem.boundary_count = count;
  settings->problem.boundaries = conditions;
  for (int face = 0; face < count; face++)
    if (!read_condition(case_value(settings->file, "BOUNDARY", FACES[face]), box->dimension,
                        &conditions[face], error))
      return false;
  for (int face = 0; face < count; face++) {
    if (conditions[face].kind != BOUNDARY_PERIODIC) continue;
    const int opposite = face ^ 1;
    if (conditions[opposite].kind != BOUNDARY_PERIODIC)
      return case_value_refuse(case_value(settings->file, "BOUNDARY", FACES[face]), error,
                               "it is periodic, so '%s' must be periodic too", FACES[opposite]);
    box->periodic[face / 2] = true;
  }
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
  return read_boundaries(settings, error);
}
