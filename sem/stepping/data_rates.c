#include "sem/stepping/data_rates.h"

#include "base/vector.h"
#include "sem/mesh/field_sum.h"

// A function at one node. With a state, it is the field's reaction.
typedef struct {
  const Field *field;
  const VectorFunction *function;
  const FlowState *state;
  double time;
  LocalIndex node;
  double position[3];
} Site;

static bool differentiate(const Site *site, const double *weights, double *slopes, Error *error) {
  const VectorFunction *function = site->function;
  if (site->state) {
    const StateFunction *reaction = &site->field->given->reaction;
    const size_t nodes = site->field->space.mesh->node_count;
    double values[MAX_FIELDS + 2];
    for (int c = 0; c < problem_components(site->state->parts.layout.problem); c++)
      values[c] = site->state->values[c * nodes + site->node];
    return reaction->differentiate(reaction->context,
                                   (StatePoints){site->time, 1, site->position, values}, weights,
                                   slopes, error);
  }
  return function->sum
             ? field_sum_sample_transpose(function->sum, 1, &site->node, weights, slopes, error)
             : function->differentiate(function->context, site->time, 1, site->position, weights,
                                       slopes, error);
}

// `nodes` is NULL for all in order, and the positions are theirs: [axis][count].
static bool add_rates(Site site, ControlRates controls, LocalIndex count, const LocalIndex *nodes,
                      const double *positions, double *values, Error *error) {
  const Space *space = &site.field->space;
  if (site.state ? !site.field->given->reaction.differentiate
                 : !function_is_differentiable(site.function))
    return true;
  for (LocalIndex i = 0; i < count; i++) {
    site.node = nodes ? nodes[i] : i;
    for (int axis = 0; axis < space->mesh->dimension; axis++)
      site.position[axis] = positions[(size_t)axis * count + i];
    for (int c = 0; c < space->components; c++) {
      const double weights[3] = {c == 0, c == 1, c == 2};
      vector_zero(controls.count, controls.slopes);
      if (!differentiate(&site, weights, controls.slopes, error)) return false;
      values[(size_t)c * space->mesh->node_count + site.node] +=
          vector_dot(controls.count, controls.slopes, controls.rates);
    }
  }
  return true;
}

bool data_rates_add_initial(const Field *field, ControlRates controls, double time, double *values,
                            Error *error) {
  const Mesh *mesh = field->space.mesh;
  const Site site = {field, &field->given->initial, .time = time};
  return add_rates(site, controls, mesh->node_count, NULL, mesh->positions, values, error);
}

bool data_rates_add_source(const Field *field, ControlRates controls, const FlowState *state,
                           double *values, Error *error) {
  const Mesh *mesh = field->space.mesh;
  const Site site = {field, &field->given->source, field->given->reaction.evaluate ? state : NULL,
                     .time = state->clock.time};
  return add_rates(site, controls, mesh->node_count, NULL, mesh->positions, values, error);
}

bool data_rates_add_boundary(const Field *field, ControlRates controls, double time, double *values,
                             Error *error) {
  const Boundary *boundary = field->boundary;
  for (const Patch *patch = boundary->patches; patch < boundary->patches + boundary->patch_count;
       patch++)
    if (!add_rates((Site){field, &patch->value, .time = time}, controls, patch->count, patch->nodes,
                   patch->positions, values, error))
      return false;
  return true;
}
