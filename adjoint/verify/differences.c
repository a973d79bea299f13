#include "adjoint/verify/differences.h"

#include <math.h>

#include "base/parallel.h"
#include "base/vector.h"

static bool run(const Differences *differences, Error *error) {
  Sweep *sweep = differences->sweep;
  Objective *objective = differences->objective;
  if (!design_apply(differences->design, differences->trial, error)) return false;
  const double *initial = differences->design->initial;
  if (differences->steady)
    return objective_prepare(objective, error) &&
           steady_find(differences->steady, initial, &sweep->state, error) &&
           objective_finish(objective, &sweep->state, error);
  return objective_run(objective, sweep, error);
}

bool differences_objective(const Differences *differences, const double *direction, double distance,
                           double *value, Error *error) {
  const Design *design = differences->design;
  vector_copy(design->size, direction, differences->trial);
  vector_scale(design->size, distance, differences->trial);
  for (int i = 0; i < design->goal.control_count; i++) {
    const Control *control = &design->goal.controls[i];
    double *offset = design_part(design, differences->trial, i);
    if (control_is_number(control)) *offset = (control->value + *offset) - control->value;
  }
  Journal *journal = differences->journal;
  if (journal && journal_recall(journal, design, differences->trial, value)) return true;
  const bool ran = run(differences, error);
  if (!ran && differences_must_stop(error)) return false;
  if (ran) *value = differences->objective->value;
  if (journal && !journal_keep(journal, ran ? *value : NAN, error)) return false;
  if (ran) return true;
  error->kind = ERROR_RUN;
  return error_prefix(error, "with the controls changed by %.1e: ", distance);
}

typedef struct {
  const Differences *differences;
  const double *direction;
  Error *setback;
} Line;

static double evaluate(void *context, double offset) {
  const Line *line = context;
  double value = NAN;
  return !differences_must_stop(line->setback) &&
                 differences_objective(line->differences, line->direction, offset, &value,
                                       line->setback)
             ? value
             : NAN;
}

Slope differences_slope(const Differences *differences, const double *direction, Curve curve,
                        Error *setback) {
  Line line = {differences, direction, setback};
  curve.evaluate = evaluate;
  curve.context = &line;
  return slope_find(&curve);
}

static bool central_difference(const Differences *differences, const double *direction,
                               double distance, double *slope, Error *error) {
  double ahead = 0, behind = 0;
  if (!differences_objective(differences, direction, distance, &ahead, error) ||
      !differences_objective(differences, direction, -distance, &behind, error))
    return false;
  *slope = (ahead - behind) / (2 * distance);
  return true;
}

// The least global number above `id`, or INT64_MAX; and its node here, or -1.
static GlobalIndex next_node(const Mesh *mesh, GlobalIndex id, LocalIndex *found) {
  GlobalIndex mine = INT64_MAX, next = INT64_MAX;
  for (LocalIndex node = 0; node < mesh->node_count; node++)
    if (mesh->node_ids[node] > id && mesh->node_ids[node] < mine)
      mine = mesh->node_ids[ *found = node];
  MPI_Allreduce(&mine, &next, 1, MPI_INT64_T, MPI_MIN, mesh->comm);
  if (next != mine) *found = -1;
  return next;
}

// Nodal values scaled by the root of their mass are orthonormal in L2, so the gradient is the sum
// of those directions, each times its slope. M leaves the gradient as it is, so it may be applied
// to the directions.
bool differences_gradient(const Differences *differences, double distance, double *direction,
                          double *gradient, Error *error) {
  const Flow *flow = differences->sweep->flow;
  const Mesh *mesh = flow->space->mesh;
  const Boundary *boundary = flow->operators->fields[FIELD_VELOCITY].boundary;
  vector_zero(flow->space->field_size, gradient);
  double *initial = design_part(differences->design, direction,
                                goal_find_control(&differences->design->goal, &INITIAL_CONTROL));
  LocalIndex node = -1;
  for (GlobalIndex id = -1; (id = next_node(mesh, id, &node)) < INT64_MAX;) {
    for (int c = 0; c < mesh->dimension; c++) {
      const LocalIndex at = c * mesh->node_count + node;
      const double height = node < 0 ? 0 : sqrt(boundary->free_inverse_mass[at]);
      if (parallel_max(mesh->comm, height) == 0) continue;
      vector_zero(differences->design->size, direction);
      if (node >= 0) initial[at] = height;
      boundary_project(boundary, initial);
      double slope = 0;
      if (!central_difference(differences, direction, distance, &slope, error)) return false;
      if (node >= 0) gradient[at] = slope * height;
    }
  }
  return true;
}
