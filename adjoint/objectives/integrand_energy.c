// <u - target, weight (u - target)> / 2
#include "adjoint/objectives/integrand.h"

static double misfit(const Integrand *integrand, const FlowState *state, size_t at) {
  return state->values[integrand->field->start + at] -
         (integrand->target ? integrand->target[at] : 0);
}

static double weight(const Integrand *integrand, size_t node) {
  return integrand->flow->space->mass[node] * (integrand->weight ? integrand->weight[node] : 1);
}

static bool measure(Integrand *integrand, const FlowState *state, double *value, Error *error) {
  (void)error;
  const Space *space = &integrand->field->space;
  const size_t nodes = space->mesh->node_count;
  double sum = 0;
  for (size_t at = 0; at < space->field_size; at += nodes) {
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < nodes; i++)
      sum += weight(integrand, i) * misfit(integrand, state, at + i) *
             misfit(integrand, state, at + i);
  }
  *value = mesh_sum(space->mesh, sum) / 2;
  return true;
}

static void add_misfit(const Integrand *integrand, const FlowState *state, double factor,
                       double *load) {
  const Space *space = &integrand->field->space;
  const size_t nodes = space->mesh->node_count;
  for (size_t at = 0; at < space->field_size; at += nodes)
    for (size_t i = 0; i < nodes; i++)
      load[at + i] += factor * weight(integrand, i) * misfit(integrand, state, at + i);
}

static bool differentiate(Integrand *integrand, const FlowState *state, double factor, double *load,
                          double *pressure, Error *error) {
  (void)pressure;
  (void)error;
  add_misfit(integrand, state, factor, load + integrand->field->start);
  return true;
}

static void differentiate_data(Integrand *integrand, const FlowState *state, IntegrandData *by) {
  const Space *space = &integrand->field->space;
  const size_t nodes = space->mesh->node_count;
  if (by->target) add_misfit(integrand, state, -1, by->target);
  for (size_t at = 0; by->weight && at < space->field_size; at += nodes)
    for (size_t i = 0; i < nodes; i++)
      by->weight[i] +=
          space->mass[i] * misfit(integrand, state, at + i) * misfit(integrand, state, at + i) / 2;
}

static const IntegrandMethods MISFIT = {sizeof(Integrand), NULL, measure, differentiate,
                                        differentiate_data};

const ObjectiveType ENERGY = {"energy", TAKES_FIELD | TAKES_WEIGHT, .methods = &MISFIT};
const ObjectiveType ENERGY_RATIO = {"energyRatio", TAKES_FIELD | TAKES_WEIGHT, .relative = true,
                                    .methods = &MISFIT};
const ObjectiveType TRACKING = {"tracking", TAKES_FIELD | TAKES_WEIGHT | TAKES_TARGET,
                                .running = true, .methods = &MISFIT};
