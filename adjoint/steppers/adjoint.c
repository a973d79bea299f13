#include "adjoint/steppers/adjoint.h"

bool adjoint_create(Flow *flow, AdjointMethod method, const Objective *objective, Adjoint **created,
                    Error *error) {
  const AdjointMethods *methods =
      method == ADJOINT_DISCRETE ? &DISCRETE_ADJOINT : &CONTINUOUS_ADJOINT;
  MPI_Comm comm = flow->space->mesh->comm;
  Adjoint *adjoint = *created = pool_create_owner(comm, methods->size, error);
  if (!adjoint) return false;
  adjoint->methods = methods;
  adjoint->flow = flow;
  if (objective && objective->design->goal.type->running) adjoint->running = objective;
  if (objective)
    adjoint->sensitivity = sensitivity_plan(objective->design, &adjoint->pool, &adjoint->parts);
  if (pool_agree(&adjoint->pool, comm, error) && methods->allocate(adjoint, error) &&
      pool_agree(&adjoint->pool, comm, error))
    return true;
  adjoint_destroy(created);
  return false;
}

bool adjoint_start(Adjoint *adjoint, const double *by_final, Error *error) {
  parts_zero(&adjoint->parts);
  return adjoint->methods->start(adjoint, by_final, error);
}

void adjoint_destroy(Adjoint **adjoint) {
  if (*adjoint) pool_free(&(*adjoint)->pool);
  *adjoint = NULL;
}

bool adjoint_reads(const Flow *flow, const StatePart *part) {
  return part->data == flow->state.velocity || part->data == &flow->state.clock ||
         (flow->potential_is_wanted && part->data == flow->state.potential);
}
