#include "lib/case/case_simulation.h"

#include <math.h>

#include "io/case/case_value.h"
#include "io/fields/field_read.h"
#include "lib/case/footprint.h"
#include "sem/mesh/input/mesh_unstructured.h"

double simulation_points(const Settings *settings) {
  return settings_element_count(settings) * pow(settings->order + 1, settings->dimension);
}

static Box box_of(const Settings *settings) {
  Box box = settings->box;
  box.in_blocks = !settings_solver_is_direct(settings);
  return box;
}

int simulation_usable_ranks(const Settings *settings, int ranks) {
  const Box box = box_of(settings);
  return settings->input ? (int)fmin(ranks, settings_element_count(settings))
                         : box_usable_ranks(&box, ranks);
}

// An inverted element is the fault of the map if there is one, and otherwise of the file.
static bool build_space(Simulation *simulation, MPI_Comm comm, const Settings *settings,
                        Error *error) {
  Mesh **mesh = &simulation->mesh;
  const Box box = box_of(settings);
  const bool made = settings->input ? mesh_create_unstructured(comm, settings->input,
                                                               settings->order, mesh, error)
                                    : mesh_create_box(comm, &box, settings->order, mesh, error);
  if (made && settings->map.evaluate && !mesh_move(*mesh, &settings->map, error)) return false;
  if (made && space_create(*mesh, &simulation->space, error)) return true;
  if (error->kind != ERROR_INPUT) return false;
  if (made && settings->map.evaluate) return case_file_blame(settings->file, "MESH", "map", error);
  return settings->mesh_path && error_prefix(error, "%s: ", settings->mesh_path);
}

// If the function stands for a stored field, reads that and serves it in the function's place.
static bool load_stored(Simulation *simulation, VectorFunction *function, Error *error) {
  CaseValue key;
  const FieldName *name = case_value_stored(function, &key);
  if (!name) return true;
  const Mesh *mesh = simulation->mesh;
  double *field = pool_doubles(&simulation->pool, simulation->space->field_size);
  if (!pool_agree(&simulation->pool, mesh->comm, error)) return false;
  if (!field_read(simulation->space, *name, field, error))
    return case_file_blame(key.file, key.section, key.key, error);
  *function = (VectorFunction){.field = field};
  return true;
}

static bool build_flow(Simulation *simulation, const Settings *settings, Error *error) {
  Problem problem = settings->problem;
  BoundaryCondition *conditions =
      pool_take(&simulation->pool, (size_t)problem.boundary_count, sizeof *conditions);
  if (!pool_agree(&simulation->pool, simulation->mesh->comm, error)) return false;
  for (int i = 0; i < problem.boundary_count; i++) {
    conditions[i] = problem.boundaries[i];
    if (!load_stored(simulation, &conditions[i].velocity, error)) return false;
  }
  problem.boundaries = conditions;
  return load_stored(simulation, &problem.force, error) &&
         flow_create(simulation->space, &problem, &simulation->flow, error);
}

static bool build_initial(Simulation *simulation, const Settings *settings, Error *error) {
  simulation->initial = pool_doubles(&simulation->pool, simulation->space->field_size);
  if (!pool_agree(&simulation->pool, simulation->mesh->comm, error)) return false;
  CaseValue key = {settings->file, "GENERAL", "startFrom", NULL};
  const FieldName *name =
      settings->start.path ? &settings->start : case_value_stored(&settings->initial, &key);
  if (!name)
    return space_sample(simulation->space, &settings->initial,
                        settings->problem.stepping.start_time, simulation->initial, error);
  return field_read(simulation->space, *name, simulation->initial, error) ||
         case_file_blame(key.file, key.section, key.key, error);
}

bool simulation_init(Simulation *simulation, MPI_Comm comm, const Settings *settings,
                     Error *error) {
  *simulation = (Simulation){.goal = settings->goal};
  return footprint_check(comm, settings, (Workspace){0}, error) &&
         build_space(simulation, comm, settings, error) &&
         build_initial(simulation, settings, error) && build_flow(simulation, settings, error) &&
         load_stored(simulation, &simulation->goal.target, error);
}

void simulation_free(Simulation *simulation) {
  flow_destroy(&simulation->flow);
  space_destroy(&simulation->space);
  mesh_destroy(&simulation->mesh);
  pool_free(&simulation->pool);
}
