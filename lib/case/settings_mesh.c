// [MESH]: a box or a file, the layers of a 2D file, and a map of any of them.
#include <math.h>
#include <unistd.h>

#include "io/case/case_stored.h"
#include "io/mesh/mesh_file.h"
#include "lib/case/settings_readers.h"
#include "sem/mesh/input/input_mesh_extrude.h"

// As a share of its distance from the origin. Rounding would spoil a thinner one.
static const double THINNEST_LAYER = 1e-10;

static bool refuse_box_keys(const CaseFile *file, Error *error) {
  const char *const keys[] = {"elements", "x", "y", "z", "spacing"};
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    if (case_file_has(file, "MESH", keys[i]))
      return case_file_refuse(file, "MESH", keys[i], error,
                              "%s: this describes a box, but the mesh comes from a file", keys[i]);
  return true;
}

bool settings_open_mesh(Settings *settings, bool reads, Error *error) {
  CaseFile *file = settings->file;
  const bool named = case_file_has(file, "MESH", "file");
  if (!named && case_file_has(file, "MESH", "elements")) return true;
  const char *stem = case_file_stem(file);
  const char *beside = pool_format(&settings->pool, "%s.re2", stem ? stem : "");
  settings->input = pool_take(&settings->pool, 1, sizeof *settings->input);
  if (!pool_check(&settings->pool, error) ||
      !case_value_path(case_value_or(file, "MESH", "file", beside), &settings->mesh_path, error))
    return false;
  if (!reads) return true;
  if (!named && access(settings->mesh_path, F_OK) != 0)
    return case_file_refuse(file, "MESH", NULL, error,
                            "[MESH] needs 'elements' or 'file', as there is no %s beside the case",
                            beside);
  if (!refuse_box_keys(file, error)) return false;
  if (access(settings->mesh_path, F_OK) != 0)
    return case_file_refuse(file, "MESH", "file", error, "file: there is no %s",
                            settings->mesh_path);
  return mesh_file_read(settings->mesh_path, &settings->pool, settings->input, error);
}

// Every rank has the outline by now, and adds the plan to it.
static bool read_extrusion(Settings *settings, Error *error) {
  const CaseValue value = case_value(settings->file, "MESH", "extrude");
  if (!value.text) return true;
  if (!settings->input)
    return case_value_refuse(value, error,
                             "it needs a 2D mesh file; for a 3D box, give 'elements' three counts");
  const CaseValue *items = NULL;
  int count = 0;
  if (!case_value_list(value, &count, &items, error)) return false;
  if (count != 3)
    return case_value_refuse(value, error, "expected COUNT, Z0, Z1, as in 4, 0, 2*pi");
  int64_t layers = 0;
  double low = 0, high = 0;
  if (!case_value_count(items[0], 1, MOST_INPUT_ELEMENTS, &layers, error) ||
      !case_value_number(items[1], &low, error) || !case_value_number(items[2], &high, error))
    return false;
  if (!(low < high))
    return case_value_refuse(value, error, "z must increase, and cannot go from %g to %g", low,
                             high);
  const double thickness = (high - low) / (double)layers;
  if (!isnormal(thickness) || thickness < THINNEST_LAYER * fmax(-low, high))
    return case_value_refuse(value, error, "layers of %g at z = %g are out of range", thickness,
                             low);
  settings->dimension = 3;
  const Extrusion extrusion = {.layers = (int)layers, .ends = {low, high}};
  return input_mesh_plan_extrusion(settings->input, extrusion, error) ||
         case_file_blame(value.file, value.section, value.key, error);
}

static bool read_map(Settings *settings, Error *error) {
  const CaseValue map = case_value(settings->file, "MESH", "map");
  if (!case_file_has(settings->file, "MESH", "map")) return true;
  if (!case_value_vector(map, settings->dimension, &settings->map, error)) return false;
  if (case_stored_of(&settings->map))
    return case_value_refuse(map, error, "it must be given by expressions, not by a file");
  if (settings->map.unsteady)
    return case_value_refuse(map, error,
                             "a mesh cannot move, so it may not depend on t or a signal");
  return settings->map.evaluate ||
         case_value_refuse(map, error, "it puts every node at the origin");
}

static bool refuse_direct_solver(const Settings *settings, const char *cause, Error *error) {
  return settings->dimension == 2 ||
         !case_value_is(case_value(settings->file, "GENERAL", "solver"), DIRECT_SOLVER.name) ||
         case_file_refuse(
             settings->file, "GENERAL", "solver", error,
             "in 3D, solver = direct needs a plain box, which %s bends; use solver = auto", cause);
}

static bool read_displacement(Settings *settings, Error *error) {
  const CaseValue value = case_value(settings->file, "MESH", "displacement");
  const CaseValue carry = case_value(settings->file, "MESH", "carryFields");
  if (carry.text && !case_value_boolean(carry, &settings->carries_fields, error)) return false;
  if (!value.text) return true;
  settings->displaced = true;
  return case_value_vector(value, settings->dimension, &settings->displacement, error) &&
         (case_stored_of(&settings->displacement) ||
          case_value_refuse(value, error,
                            "it must be a stored field; give expressions as 'map'")) &&
         refuse_direct_solver(settings, "'displacement'", error);
}

bool settings_expect_changes(Settings *settings, Error *error) {
  if (goal_find_control(&settings->goal, &SHAPE_CONTROL) < 0) return true;
  settings->displaced = true;
  return refuse_direct_solver(settings, "a change of 'shape'", error);
}

bool settings_read_mesh(Settings *settings, Error *error) {
  if (settings->input) settings->dimension = settings->input->outline.dimension;
  return (settings->input || settings_read_box(settings, error)) &&
         read_extrusion(settings, error) && read_map(settings, error) &&
         read_displacement(settings, error);
}

Discretization settings_discretization(const Settings *settings) {
  return (Discretization){settings->order,
                          settings->input,
                          settings->box,
                          settings->map,
                          settings->stretch,
                          goal_reaches(&settings->goal) & REACHES_MESH,
                          settings->displaced,
                          settings->inseparable,
                          settings->solver,
                          settings->keeps_pencils,
                          settings->problem.scalar_count};
}

double settings_element_count(const Settings *settings) {
  const Discretization discretization = settings_discretization(settings);
  return discretization_elements(&discretization);
}
