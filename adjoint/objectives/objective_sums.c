#include "adjoint/objectives/objective_sums.h"

#include <math.h>

#include "base/vector.h"

enum { INTEGRALS_PER_CONTROL = 4 };

bool term_depends_on(const Term *term, const Control *control) {
  const unsigned through =
      REACHES_OBJECTIVE | (term->type->timing == OVER_TIME ? REACHES_DIFFUSIVITY : 0);
  return control->reaches & through;
}

ObjectiveSums objective_sums_create(const Design *design, const Term *term, bool slopes,
                                    StateParts *parts) {
  Pool *pool = parts->pool;
  const Goal *goal = &design->goal;
  ObjectiveSums sums = {design, .controls = pool_take(pool, goal->control_count, sizeof(int))};
  for (int i = 0; slopes && sums.controls && i < goal->control_count; i++)
    if (term_depends_on(term, &goal->controls[i])) sums.controls[sums.count++] = i;
  const size_t integrals = 1 + (size_t)INTEGRALS_PER_CONTROL * sums.count;
  sums.value = pool_take(pool, integrals, sizeof(TimeIntegral));
  const char *name = term->name ? pool_format(pool, "%d_sums", (int)(term - goal->terms)) : "sums";
  parts_add(parts, (PartType){.name = name}, sums.value, integrals * sizeof(TimeIntegral));
  return sums;
}

TimeIntegral *objective_sums_slope(const ObjectiveSums *sums, int index) {
  return sums->value + 1 + (size_t)INTEGRALS_PER_CONTROL * index;
}

static void store_slope(TimeIntegral *integrals, TimeIntegral slope) {
  integrals[0] = slope;
  for (int i = 1; i < INTEGRALS_PER_CONTROL; i++) integrals[i] = (TimeIntegral){NAN, NAN, NAN};
}

void objective_sums_reset(const ObjectiveSums *sums) {
  for (int i = 0; i < sums->count; i++)
    store_slope(objective_sums_slope(sums, i), (TimeIntegral){0});
}

// The rest reads nudged copies. They had a control changed by 1, -1, 1/2 and -1/2 of a step that
// was not stored, so the rule that chose it is repeated here, and cannot change.
static const double RELATIVE_STEP = 1e-5, SMALL = 1e-3;

enum { DATA_INITIAL, DATA_FORCE, DATA_WEIGHT, DATA_TARGET, DATA_BOUNDARY, DATA_VISCOSITY, DATA };

// The sum of squares of one kind of data a step after the start, with a control changed; or NaN.
static double square_of(const Design *design, int data, int control, double offset) {
  const Goal *goal = &design->goal;
  const Flow *flow = design->flow;
  const Space *space = flow->space;
  const double time = flow->stepping.start_time + flow->stepping.dt;
  const Field *field = &flow->operators->fields[FIELD_VELOCITY];
  const VectorFunction *functions[] = {&field->given->initial, &field->given->source,
                                       &goal->terms->weight, &goal->terms->target};
  if (data == DATA_INITIAL && !(goal->controls[control].reaches & REACHES_INITIAL)) return 0;
  Coefficients changed = {0};
  Error ignored;
  vector_zero(space->field_size, flow->work.load);
  design->offsets[control] = offset;
  bool sampled = design_shift(design, &changed, &ignored);
  const double viscosity = material_diffusivity(changed.materials[FIELD_VELOCITY]);
  if (sampled && data < DATA_BOUNDARY)
    sampled = space_sample(space, functions[data], time, flow->work.load, &ignored);
  if (sampled && data == DATA_BOUNDARY)
    sampled = boundary_sample(field->boundary, time, flow->work.load, &ignored);
  design->offsets[control] = 0;
  (void)design_shift(design, &changed, &ignored);
  if (!sampled) return NAN;
  if (data == DATA_VISCOSITY) return viscosity * viscosity;
  return mesh_sum(space->mesh, vector_dot(space->field_size, flow->work.load, flow->work.load));
}

// A small number had a step of its own size only if some of the data bent on that scale.
static double step_of(const Design *design, int control) {
  const double size = fabs(design->goal.controls[control].value);
  if (size == 0) return RELATIVE_STEP;
  for (int data = 0; size < SMALL && data < DATA; data++) {
    double squares[3];
    for (int i = 0; i < 3; i++)
      squares[i] = square_of(design, data, control, (i - 1) * RELATIVE_STEP * SMALL);
    if (!(fabs(squares[0] - 2 * squares[1] + squares[2]) <=
          1e-4 * fabs(squares[2] - squares[0]) + 1e-12 * squares[1]))
      return RELATIVE_STEP * size;
  }
  return RELATIVE_STEP * fmax(size, SMALL);
}

// To fourth order.
static double difference(double ahead, double behind, double half_ahead, double half_behind,
                         double step) {
  return (8 * (half_ahead - half_behind) - (ahead - behind)) / (6 * step);
}

void objective_sums_upgrade(const ObjectiveSums *sums) {
  for (int i = 0; i < sums->count; i++) {
    TimeIntegral *c = objective_sums_slope(sums, i);
    if (isnan(c[1].duration)) return;
    const double step = step_of(sums->design, sums->controls[i]);
    store_slope(c, (TimeIntegral){
                       difference(c[0].integral, c[1].integral, c[2].integral, c[3].integral, step),
                       difference(c[0].duration, c[1].duration, c[2].duration, c[3].duration, step),
                       difference(c[0].last, c[1].last, c[2].last, c[3].last, step)});
  }
}
