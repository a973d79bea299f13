#include "lib/case/case_simulation.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "io/case/case_value.h"
#include "io/fields/field_read.h"
#include "io/system/files.h"
#include "lib/case/boundaries/scalar_pieces.h"
#include "lib/case/footprint.h"
#include "lib/case/settings_fields.h"
#include "lib/case/stored_fields.h"
#include "sem/solvers/planar/planar.h"
#include "sem/stepping/flow_rate.h"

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

static Space space_of(const Simulation *simulation, const FieldProblem *field) {
  return space_with_components(simulation->space, field->components);
}

static bool load_stored(Simulation *simulation, const Settings *settings, const FieldProblem *field,
                        VectorFunction *function, Error *error) {
  const Space space = space_of(simulation, field);
  char dataset[64];
  snprintf(dataset, sizeof dataset, FIELD_FINAL "/%s", field->name);
  return stored_fields_load(&simulation->pool, &space, dataset, settings->carries_fields, function,
                            error);
}

// A scalar is looked for beside the velocity, and keeps its own initial values if it is not there.
// Beside a dataset such as /modes/direct1/real, it has that name in front of its own.
static bool name_scalar_start(Simulation *simulation, const Settings *settings,
                              const FieldProblem *field, FieldName *name, bool *has, Error *error) {
  const char *velocity = name->dataset ? name->dataset : FIELD_FINAL_VELOCITY,
             *last = path_name(velocity);
  name->dataset =
      strcmp(last, "velocity") == 0
          ? pool_format(&simulation->pool, "%.*s%s", (int)(last - velocity), velocity, field->name)
          : pool_format(&simulation->pool, "%s_%s", velocity, field->name);
  MPI_Comm comm = simulation->mesh->comm;
  const bool looks = parallel_rank(comm) == 0 && !(settings->start_skips_temperature &&
                                                   strcmp(field->name, "temperature") == 0);
  *has = false;
  const bool looked =
      pool_check(&simulation->pool, error) && (!looks || field_read_has(*name, has, error));
  MPI_Bcast(has, 1, MPI_C_BOOL, 0, comm);
  return error_agree(comm, looked, error);
}

static bool load_initial(Simulation *simulation, const Settings *settings, FieldProblem *field,
                         Error *error) {
  FieldName name = settings->start;
  name.carried = settings->carries_fields;
  bool has = name.path != NULL;
  if (has && field->components == 1 &&
      !name_scalar_start(simulation, settings, field, &name, &has, error))
    return case_file_blame(settings->file, "GENERAL", "startFrom", error);
  if (!has) return load_stored(simulation, settings, field, &field->initial, error);
  const Space space = space_of(simulation, field);
  double *values = pool_doubles(&simulation->pool, space.field_size);
  if (!pool_agree(&simulation->pool, simulation->mesh->comm, error)) return false;
  field->initial = (VectorFunction){.field = values};
  return field_read(&space, name, values, error) ||
         case_file_blame(settings->file, "GENERAL", "startFrom", error);
}

// The velocity has no `codes`.
static bool load_field(Simulation *simulation, const Settings *settings, const ScalarCodes *codes,
                       FieldProblem *field, Error *error) {
  const int count = codes ? codes->piece_count : settings->problem.boundary_count;
  BoundaryCondition *conditions = pool_take(&simulation->pool, count, sizeof *conditions);
  if (!pool_agree(&simulation->pool, simulation->mesh->comm, error) ||
      !load_initial(simulation, settings, field, error))
    return false;
  for (int i = 0; i < count; i++) {
    conditions[i] = field->boundaries[i];
    if (!load_stored(simulation, settings, field, &conditions[i].value, error)) return false;
  }
  field->boundaries = conditions;
  return (!codes || scalar_pieces_load(&simulation->pool, simulation->space, codes, &field->pieces,
                                       conditions, error)) &&
         load_stored(simulation, settings, field, &field->source, error);
}

static bool load_problem(Simulation *simulation, const Settings *settings, Problem *problem,
                         Error *error) {
  FieldProblem *scalars = pool_take(&simulation->pool, problem->scalar_count, sizeof *scalars);
  if (!load_field(simulation, settings, NULL, &problem->velocity, error)) return false;
  for (int i = 0; i < problem->scalar_count; i++) {
    scalars[i] = problem->scalars[i];
    if (!load_field(simulation, settings, &settings->codes[i], &scalars[i], error)) return false;
  }
  problem->scalars = scalars;
  return true;
}

static bool displace(Simulation *simulation, const Settings *settings, Error *error) {
  VectorFunction function = settings->displacement;
  if (function_is_zero(&function)) return true;
  double *field = pool_doubles(&simulation->pool, simulation->space->field_size);
  return stored_fields_load(&simulation->pool, simulation->space, FIELD_OPTIMUM_SHAPE, true,
                            &function, error) &&
         space_sample(simulation->space, &function, 0, field, error) &&
         (simulation_displace(simulation, field, error) ||
          case_file_blame(settings->file, "MESH", "displacement", error));
}

static bool load_goal(Simulation *simulation, const Settings *settings, Goal *goal, Error *error) {
  Term *terms = pool_take(&simulation->pool, goal->term_count, sizeof *terms);
  if (!pool_agree(&simulation->pool, simulation->mesh->comm, error)) return false;
  for (int i = 0; i < goal->term_count; i++) {
    terms[i] = goal->terms[i];
    if (!load_stored(simulation, settings, problem_field(&settings->problem, terms[i].field),
                     &terms[i].target, error))
      return false;
  }
  goal->terms = terms;
  goal->mover = simulation_mover(simulation);
  return true;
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
         discretize(simulation, comm, settings, error) && displace(simulation, settings, error) &&
         (flow_rate_check(simulation->space, problem.flow_rate, error) ||
          case_file_blame(settings->file, "GENERAL", "constFlowRate", error)) &&
         load_problem(simulation, settings, &problem, error) &&
         simulation_pose(simulation, &problem, &settings->stepping, error) &&
         keep_means(simulation, &settings->output, error) &&
         load_goal(simulation, settings, goal, error);
}

void simulation_fit_solver(MPI_Comm comm, Settings *settings) {
  const Discretization discretization = settings_discretization(settings);
  Error ignored;
  if (!settings->solver && discretization_solver(&discretization) == &PLANAR_SOLVER &&
      !footprint_check(comm, settings, (Workspace){0}, &ignored))
    settings->solver = &ITERATIVE_SOLVER;
}

bool simulation_check_ratios(const Simulation *simulation, const Settings *settings,
                             const double *initial, bool disturbed, Error *error) {
  for (int i = 0; settings->has_objective && i < settings->goal.term_count; i++) {
    const Term *term = &settings->goal.terms[i];
    const Field *field = &simulation->operators->fields[term->field];
    if (!term->type || !term->type->relative || (disturbed && term->field == FIELD_VELOCITY) ||
        space_norm(&field->space, initial + field->start) > 0)
      continue;
    return case_file_refuse(settings->file, settings->term_sources[i].section, "type", error,
                            "energyRatio divides by the initial energy, which is zero; give "
                            "[%s] initial, or use type = energy",
                            settings_field_keys(settings, term->field)->section);
  }
  return true;
}
