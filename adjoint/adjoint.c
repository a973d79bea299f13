#include "adjoint/adjoint.h"

bool adjoint_create(Flow *flow, AdjointMethod method, Adjoint **created, Error *error) {
  const AdjointMethods *methods =
      method == ADJOINT_DISCRETE ? &DISCRETE_ADJOINT : &CONTINUOUS_ADJOINT;
  MPI_Comm comm = flow->space->mesh->comm;
  Adjoint *adjoint = *created = pool_create_owner(comm, methods->size, error);
  if (!adjoint) return false;
  adjoint->methods = methods;
  adjoint->flow = flow;
  methods->allocate(adjoint);
  if (pool_agree(&adjoint->pool, comm, error)) return true;
  adjoint_destroy(created);
  return false;
}

void adjoint_destroy(Adjoint **adjoint) {
  if (*adjoint) pool_free(&(*adjoint)->pool);
  *adjoint = NULL;
}

bool adjoint_reads(const Flow *flow, const StatePart *part) {
  return part->data == flow->state.velocity || part->data == &flow->state.clock;
}
