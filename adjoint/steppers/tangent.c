#include "adjoint/steppers/tangent.h"

#include "base/vector.h"
#include "sem/operators/divergence.h"
#include "sem/operators/stiffness.h"
#include "sem/stepping/explicit_terms.h"

bool tangent_create(const Flow *flow, Tangent **created, Error *error) {
  const Space *whole = &flow->operators->whole;
  Tangent *tangent = *created = pool_create_owner(whole->mesh->comm, sizeof *tangent, error);
  if (!tangent) return false;
  tangent->flow = flow;
  flow_state_init(&tangent->state, &tangent->pool, flow->operators->layout, &flow->stepping);
  flow_keep_history(flow, &tangent->state.parts, LINEAR_HISTORY, &tangent->state.history);
  tangent->load = pool_doubles(&tangent->pool, whole->field_size);
  tangent->implicit = pool_doubles(&tangent->pool, whole->field_size);
  tangent->divergence = pool_doubles(&tangent->pool, whole->pressure_size);
  tangent->subcycling = subcycling_create_tangent(&tangent->pool, flow->subcycling);
  if (pool_agree(&tangent->pool, whole->mesh->comm, error)) return true;
  tangent_destroy(created);
  return false;
}

void tangent_destroy(Tangent **tangent) {
  if (*tangent) pool_free(&(*tangent)->pool);
  *tangent = NULL;
}

void tangent_start(Tangent *tangent, const double *change) {
  flow_state_reset(&tangent->state, tangent->flow->stepping.start_time, change);
}

static StepData begin_step(Tangent *tangent, const FlowState *base) {
  tangent->state.clock.dt[0] = base->clock.dt[0];
  explicit_terms_tangent(tangent->flow, base, tangent->state.values, tangent->load);
  return (StepData){.base = base->velocity,
                    .carried = subcycling_tangent(tangent->subcycling, base, &tangent->state)};
}

bool tangent_step_frozen(Tangent *tangent, const FlowState *base, Error *error) {
  const StepData data = begin_step(tangent, base);
  return flow_advance(tangent->flow, &tangent->state, tangent->load, data, error);
}

// The changes of nu A u*, and of the boundary values, go to the right sides.
static StepData perturb_solves(const Tangent *tangent, const FlowState *later, StepData data) {
  const Flow *flow = tangent->flow;
  const Operators *operators = flow->operators;
  const Perturbation change = tangent->perturbation;
  vector_zero(operators->whole.field_size, tangent->implicit);
  vector_zero(flow->space->pressure_size, tangent->divergence);
  if (change.diffusivity) flow_unproject(flow, later, flow->work.load);
  for (int i = 0; change.diffusivity && i < operators->field_count; i++) {
    const Field *field = &operators->fields[i];
    stiffness_add(&field->space, -change.diffusivity[i], flow->work.load + field->start,
                  tangent->implicit + field->start);
  }
  if (change.boundary) {
    flow_data_lift(flow->data, change.boundary, tangent->implicit);
    divergence_add(flow->space, 1, change.boundary, tangent->divergence);
  }
  data.load = tangent->implicit;
  data.divergence = tangent->divergence;
  data.boundary = change.boundary;
  data.flow_rate = change.flow_rate;
  return data;
}

bool tangent_step(Tangent *tangent, FlowState *base, Error *error) {
  const Flow *flow = tangent->flow;
  const Perturbation change = tangent->perturbation;
  const StepData data = begin_step(tangent, base);
  if (change.source) space_add_weighed(&flow->operators->whole, 1, change.source, tangent->load);
  return flow_step(flow, base, error) && flow_advance(flow, &tangent->state, tangent->load,
                                                      perturb_solves(tangent, base, data), error);
}
