#include "adjoint/steppers/adjoint.h"

#include "base/vector.h"

static bool create(const Flow *flow, const AdjointMethods *methods, const Objective *objective,
                   Adjoint **created, Error *error) {
  MPI_Comm comm = flow->space->mesh->comm;
  Adjoint *adjoint = *created = pool_create_owner(comm, methods->size, error);
  if (!adjoint) return false;
  adjoint->methods = methods;
  adjoint->flow = flow;
  adjoint->parts = (StateParts){&adjoint->pool, flow->operators->layout, NULL};
  adjoint->objective = objective;
  if (objective && goal_is_running(&objective->design->goal)) adjoint->running = objective;
  adjoint->reads_forces = objective && objective_reads_pressure(objective);
  if (objective) adjoint->sensitivity = sensitivity_plan(objective->design, &adjoint->parts);
  methods->declare(adjoint);
  if (pool_agree(&adjoint->pool, comm, error)) return true;
  adjoint_destroy(created);
  return false;
}

bool adjoint_create(const Flow *flow, AdjointMethod method, const Objective *objective,
                    Adjoint **created, Error *error) {
  *created = NULL;
  if (method == ADJOINT_CONTINUOUS && flow->subcycling)
    return error_set(error, ERROR_INPUT, "subcycled convection has only a discrete adjoint");
  if (method == ADJOINT_CONTINUOUS && objective && objective->design->reaches & REACHES_MESH)
    return error_set(error, ERROR_INPUT,
                     "a control that moves the mesh has only a discrete adjoint");
  if (method == ADJOINT_CONTINUOUS && flow->operators->problem.filtering.kind == FILTERING_EXPLICIT)
    return error_set(error, ERROR_INPUT, "the explicit filter has no continuous adjoint");
  return create(flow, method == ADJOINT_DISCRETE ? &DISCRETE_ADJOINT : &CONTINUOUS_ADJOINT,
                objective, created, error);
}

bool adjoint_create_steady(const Steady *steady, const Objective *objective, Adjoint **created,
                           Error *error) {
  if (!create(&steady->flow, &STEADY_ADJOINT, objective, created, error)) return false;
  (*created)->steady = steady;
  return true;
}

bool adjoint_start(Adjoint *adjoint, const FlowState *final, const double *by_final, Error *error) {
  parts_zero(&adjoint->parts, 0);
  return adjoint->methods->start(adjoint, final, by_final, error);
}

bool adjoint_start_from_objective(Adjoint *adjoint, const FlowState *final, Error *error) {
  double *by_final = adjoint->sensitivity.initial; // not needed until the end
  const StateBars by = {by_final, adjoint->by_pressure, adjoint->sensitivity.shape};
  parts_zero(&adjoint->parts, 0);
  vector_zero(adjoint->flow->operators->whole.field_size, by_final);
  return objective_add_end(adjoint->objective, final, by, error) &&
         adjoint->methods->start(adjoint, final, by_final, error);
}

void adjoint_destroy(Adjoint **adjoint) {
  if (*adjoint) pool_free(&(*adjoint)->pool);
  *adjoint = NULL;
}
