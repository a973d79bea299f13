#include "lib/case/case_simulation.h"

#include <math.h>

#include "io/case/case_value.h"
#include "io/fields/field_read.h"
#include "lib/case/footprint.h"
#include "lib/case/stored_fields.h"

double simulation_points(const Settings *settings) {
  return settings_element_count(settings) * pow(settings->order + 1, settings->dimension);
}

int simulation_usable_ranks(const Settings *settings, int ranks) {
  const Discretization discretization = settings_discretization(settings);
  return discretization_usable_ranks(&discretization, ranks);
}

// An inverted element is the fault of the map if there is one, and otherwise of the file.
static bool discretize(Simulation *simulation, MPI_Comm comm, const Settings *settings,
                       Error *error) {
  const Discretization discretization = settings_discretization(settings);
  if (simulation_discretize(simulation, comm, &discretization, error)) return true;
  if (error->kind != ERROR_INPUT) return false;
  if (simulation->mesh && settings->map.evaluate)
    return simulation->mapped && case_file_blame(settings->file, "MESH", "map", error);
  return settings->mesh_path && error_prefix(error, "%s: ", settings->mesh_path);
}

// Reads a stored field, and serves it in a function's place.
static bool load(Simulation *simulation, FieldName name, CaseValue key, VectorFunction *function,
                 Error *error) {
  double *field = pool_doubles(&simulation->pool, simulation->space->field_size);
  if (!pool_agree(&simulation->pool, simulation->mesh->comm, error)) return false;
  if (!field_read(simulation->space, name, field, error))
    return case_file_blame(key.file, key.section, key.key, error);
  *function = (VectorFunction){.field = field};
  return true;
}

static bool load_stored(Simulation *simulation, VectorFunction *function, Error *error) {
  return stored_fields_load(&simulation->pool, simulation->space, FIELD_FINAL_VELOCITY, function,
                            error);
}

static bool load_initial(Simulation *simulation, const Settings *settings, VectorFunction *initial,
                         Error *error) {
  const CaseValue key = {settings->file, "GENERAL", "startFrom", NULL};
  return settings->start.path ? load(simulation, settings->start, key, initial, error)
                              : load_stored(simulation, initial, error);
}

static bool load_field(Simulation *simulation, const Settings *settings, FieldProblem *field,
                       Error *error) {
  const int count = settings->problem.boundary_count;
  BoundaryCondition *conditions = pool_take(&simulation->pool, count, sizeof *conditions);
  if (!pool_agree(&simulation->pool, simulation->mesh->comm, error) ||
      !load_initial(simulation, settings, &field->initial, error))
    return false;
  for (int i = 0; i < count; i++) {
    conditions[i] = field->boundaries[i];
    if (!load_stored(simulation, &conditions[i].value, error)) return false;
  }
  field->boundaries = conditions;
  return load_stored(simulation, &field->source, error);
}

static bool keep_means(Simulation *simulation, const OutputRule *output, Error *error) {
  if (!output->averages) return true;
  Sweep *sweep = &simulation->sweep;
  means_init(&sweep->means, &simulation->pool, &sweep->state, output->average_from);
  return pool_agree(&simulation->pool, simulation->mesh->comm, error);
}

bool simulation_from_case(Simulation *simulation, Goal *goal, MPI_Comm comm,
                          const Settings *settings, Error *error) {
  *simulation = (Simulation){0};
  *goal = settings->goal;
  Problem problem = settings->problem;
  return footprint_check(comm, settings, (Workspace){0}, error) &&
         discretize(simulation, comm, settings, error) &&
         load_field(simulation, settings, &problem.velocity, error) &&
         simulation_pose(simulation, &problem, &settings->stepping, error) &&
         keep_means(simulation, &settings->output, error) &&
         load_stored(simulation, &goal->target, error);
}
