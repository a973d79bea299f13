// [MESH]: a box or a file, and a map of either.
#include <unistd.h>

#include "io/mesh/mesh_file.h"
#include "lib/case/settings_parts.h"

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

static bool read_map(Settings *settings, Error *error) {
  CaseValue map = case_value(settings->file, "MESH", "map");
  if (!case_file_has(settings->file, "MESH", "map")) return true;
  if (!case_value_vector(map, settings->dimension, &settings->map, error)) return false;
  if (case_value_stored(&settings->map, &map))
    return case_value_refuse(map, error, "it must be given by expressions, not by a file");
  if (settings->map.unsteady)
    return case_value_refuse(map, error, "a mesh cannot move, so it may not depend on t");
  return settings->map.evaluate ||
         case_value_refuse(map, error, "it puts every node at the origin");
}

bool settings_read_mesh(Settings *settings, Error *error) {
  if (settings->input) settings->dimension = settings->input->outline.dimension;
  return (settings->input || settings_read_box(settings, error)) && read_map(settings, error);
}

double settings_element_count(const Settings *settings) {
  const int *counts = settings->box.elements;
  return settings->input ? settings->input->outline.element_count
                         : (double)counts[0] * counts[1] * counts[2];
}

bool settings_solver_is_direct(const Settings *settings) {
  const SolverKind kind = settings->problem.solver.kind;
  return !settings->input && !settings->map.evaluate &&
         (kind == SOLVER_DIRECT ||
          (kind == SOLVER_AUTO && box_suits_direct_solver(&settings->box, settings->order)));
}
