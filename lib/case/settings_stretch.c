// The stretch through which controls move a box's edges, or the ends of an extrusion: each
// coordinate moves as the numbers on either side of it have, in proportion.
#include "base/vector.h"
#include "lib/case/settings_controls.h"
#include "lib/case/settings_readers.h"

typedef struct {
  CaseValue source;
  int count;             // zero for an axis that no key gives
  double *made, *number; // as the mesh was made, and as the controls now have them
  double *weights;       // scratch
} Axis;

typedef struct {
  int dimension;
  Axis axes[3];
  double layers; // of an extrusion
} EdgeStretch;

static KnotPlace locate(const Axis *axis, double coordinate) {
  const int below = (int)vector_bisect(axis->count - 1, axis->made, coordinate);
  return (KnotPlace){below, (coordinate - axis->made[below]) /
                                (axis->made[below + 1] - axis->made[below])};
}

static bool evaluate(void *context, double time, size_t count, const double *positions,
                     double *values, Error *error) {
  (void)time;
  const EdgeStretch *self = context;
  vector_copy(self->dimension * count, positions, values);
  for (const Axis *axis = self->axes; axis < self->axes + self->dimension;
       axis++, values += count) {
    for (int k = 1; k < axis->count; k++)
      if (!(axis->number[k] > axis->number[k - 1]))
        return case_value_refuse(axis->source, error,
                                 "the controls leave edges that do not increase");
    for (size_t i = 0; axis->count > 0 && i < count; i++) {
      const KnotPlace at = locate(axis, values[i]);
      values[i] += (1 - at.share) * (axis->number[at.knot] - axis->made[at.knot]) +
                   at.share * (axis->number[at.knot + 1] - axis->made[at.knot + 1]);
    }
  }
  return true;
}

static bool differentiate(void *context, double time, size_t count, const double *positions,
                          const double *weights, double *slopes, Error *error) {
  (void)time;
  const EdgeStretch *self = context;
  for (int a = 0; a < self->dimension; a++) {
    const Axis *axis = &self->axes[a];
    if (axis->count == 0) continue;
    vector_zero(axis->count, axis->weights);
    for (size_t i = a * count; i < (a + 1) * count; i++) {
      const KnotPlace at = locate(axis, positions[i]);
      axis->weights[at.knot] += (1 - at.share) * weights[i];
      axis->weights[at.knot + 1] += at.share * weights[i];
    }
    for (int k = 0; k < axis->count; k++)
      if (!case_formulas_differentiate(axis->source.file, &axis->number[k], axis->weights[k],
                                       slopes, error))
        return false;
  }
  return true;
}

// The list's items from `first` on are coordinates.
static bool follow_axis(Pool *pool, CaseValue value, int first, Axis *axis, Error *error) {
  const CaseValue *items = NULL;
  int listed = 0;
  if (!case_value_list(value, &listed, &items, error)) return false;
  const int count = listed - first;
  *axis = (Axis){value, count, pool_doubles(pool, count), pool_doubles(pool, count),
                 pool_doubles(pool, count)};
  if (!pool_check(pool, error)) return false;
  for (int k = 0; k < count; k++)
    if (!case_formulas_follow(items[first + k], &axis->number[k], error)) return false;
  vector_copy(count, axis->number, axis->made);
  return true;
}

static bool follow_extrusion(Pool *pool, CaseValue value, EdgeStretch *self, Error *error) {
  const CaseValue *items = NULL;
  int listed = 0;
  return case_value_list(value, &listed, &items, error) &&
         case_formulas_follow(items[0], &self->layers, error) &&
         (!case_formulas_move(value.file, &self->layers) ||
          case_value_refuse(value, error,
                            "a control sets the count of layers, which has no derivative")) &&
         follow_axis(pool, value, 1, &self->axes[2], error);
}

bool settings_follow_edges(Settings *settings, Error *error) {
  static const char *const AXES[] = {"x", "y", "z"};
  Pool *pool = &settings->pool;
  EdgeStretch *self = pool_take(pool, 1, sizeof *self);
  if (!self) return pool_check(pool, error);
  self->dimension = settings->dimension;
  settings->stretch = (VectorFunction){evaluate, differentiate, .context = self};
  const CaseValue extrusion = case_value(settings->file, "MESH", "extrude");
  if (extrusion.text) return follow_extrusion(pool, extrusion, self, error);
  for (int a = 0; !settings->input && a < (self->dimension == 3 ? 3 : 2); a++)
    if (!follow_axis(pool, case_value(settings->file, "MESH", AXES[a]), 0, &self->axes[a], error))
      return false;
  return true;
}
