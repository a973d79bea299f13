#include "adjoint/nudge.h"

#include <math.h>

#include "base/vector.h"

// Rounding is then near 1e-10.
static const double RELATIVE_STEP = 1e-5;
// Below this, a number's size need not be the scale on which it acts.
static const double SMALL = 1e-3;

static bool shift(const Design *design, Coefficients *coefficients, Error *error) {
  const Goal *goal = &design->goal;
  *coefficients = goal->coefficients;
  return error_agree(design->flow->space->mesh->comm,
                     goal->shift(goal->context, design->offsets, coefficients, error), error);
}

bool nudge_read(const Design *design, int control, double offset, Reading reading, void *context,
                double *value, Error *error) {
  const double present = design->offsets[control];
  Coefficients coefficients;
  design->offsets[control] += offset;
  const bool read =
      shift(design, &coefficients, error) && reading(context, &coefficients, value, error);
  design->offsets[control] = present;
  if (read) return shift(design, &coefficients, error);
  Error ignored;
  (void)shift(design, &coefficients, &ignored);
  return error_suffix(error, ", with %s changed by %.1e to differentiate by it",
                      design->goal.controls[control].name, offset);
}

const double NUDGE_OFFSETS[NUDGES] = {1, -1, 0.5, -0.5};

bool nudge_combine(const Design *design, int control, double step, const double values[NUDGES],
                   double size, double *slope, Error *error) {
  const double wide = (values[0] - values[1]) / (2 * step), narrow = (values[2] - values[3]) / step;
  *slope = (4 * narrow - wide) / 3;
  // At a minimum there is no slope to compare with, but there is its change over the step.
  const double bend = (values[0] + values[1] - values[2] - values[3]) / step;
  return fabs(wide - narrow) <= 1e-4 * (fabs(narrow) + fabs(bend)) + 1e-12 * size / step ||
         error_set(error, ERROR_RUN,
                   "there is no derivative by %s: an expression jumps, or changes wildly, when it "
                   "changes by %.1e",
                   design->goal.controls[control].name, step);
}

bool nudge_slope(const Design *design, int control, double step, Reading reading, void *context,
                 const double *size, double *slope, Error *error) {
  enum { ATTEMPTS = 4, SHRINKING = 16 };
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    double values[NUDGES] = {0};
    for (int i = 0; i < NUDGES; i++)
      if (!nudge_read(design, control, NUDGE_OFFSETS[i] * step, reading, context, &values[i],
                      error))
        return false;
    if (nudge_combine(design, control, step, values, *size, slope, error)) return true;
    step /= SHRINKING;
  }
  return false;
}

typedef struct {
  const Design *design;
  double *scratch;
  int control, item;
} Survey;

enum { SURVEYED_FUNCTIONS = 4, SURVEYED_BOUNDARY = 4, SURVEYED_VISCOSITY = 5, SURVEYED_ITEMS = 6 };

// The sum of squares of one item of the case's data, a step after the start.
static bool read_square(void *context, const Coefficients *coefficients, double *value,
                        Error *error) {
  const Survey *survey = context;
  const Goal *goal = &survey->design->goal;
  const Flow *flow = survey->design->flow;
  const double time = flow->problem.stepping.start_time + flow->problem.stepping.dt;
  const VectorFunction *functions[SURVEYED_FUNCTIONS] = {&goal->initial, &flow->problem.force,
                                                         &goal->weight, &goal->target};
  const size_t size = flow->space->velocity_size;
  *value = pow(coefficients->viscosity, 2);
  if (survey->item == SURVEYED_VISCOSITY) return true;
  vector_zero(size, survey->scratch);
  *value = 0;
  // An initial field that no parameter reaches may come from a file.
  if (survey->item == 0 && !(goal->controls[survey->control].reaches & REACHES_INITIAL))
    return true;
  if (!(survey->item == SURVEYED_BOUNDARY
            ? boundary_sample(&flow->boundary, time, survey->scratch, error)
            : space_sample(flow->space, functions[survey->item], time, survey->scratch, error)))
    return false;
  *value = mesh_sum(flow->space->mesh, vector_dot(size, survey->scratch, survey->scratch));
  return true;
}

static bool bends(Survey survey, double step) {
  double values[3] = {0};
  Error ignored;
  for (int i = 0; i < 3; i++)
    if (!nudge_read(survey.design, survey.control, (i - 1) * step, read_square, &survey, &values[i],
                    &ignored))
      return true;
  return fabs(values[0] - 2 * values[1] + values[2]) >
         1e-4 * fabs(values[2] - values[0]) + 1e-12 * values[1];
}

// A tiny number may be a width, which needs a tinier step. It may as well be an amplitude on top of
// something large, where rounding would swamp such a step. The data's curvature tells which.
double nudge_step(const Design *design, int control, double *scratch) {
  const double size = fabs(design->goal.controls[control].value + design->offsets[control]);
  if (size == 0) return RELATIVE_STEP;
  for (int item = 0; size < SMALL && item < SURVEYED_ITEMS; item++)
    if (bends((Survey){design, scratch, control, item}, RELATIVE_STEP * SMALL))
      return RELATIVE_STEP * size;
  return RELATIVE_STEP * fmax(size, SMALL);
}
