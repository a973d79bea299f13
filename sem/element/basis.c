#include "sem/element/basis.h"

#include <string.h>

#include "sem/element/lattice.h"

// The axes go in the order that keeps the faster ones long, as those fill the vector registers.
static void plan_axes(Basis *basis, Pool *pool, const Rule *nodes, const Rule *points) {
  const int n = nodes->count, q = points->count;
  double value[MAX_RULE_POINTS * MAX_RULE_POINTS], slope[MAX_RULE_POINTS * MAX_RULE_POINTS];
  for (int i = 0; i < q; i++)
    for (int j = 0; j < n; j++) {
      value[i * n + j] = lagrange_value(n, nodes->points, j, points->points[i]);
      slope[i * n + j] = lagrange_slope(n, nodes->points, j, points->points[i]);
    }
  const int last = basis->dimension - 1;
  for (int stage = 0; stage <= last; stage++) {
    const int axis = basis->axes[stage] = q >= n ? stage : last - stage;
    const int outer = lattice_stride(q >= n ? n : q, last - axis),
              inner = lattice_stride(q >= n ? q : n, axis);
    const ContractionShape out = {outer, n, q, inner}, back = {outer, q, n, inner};
    basis->forward[stage].value = contraction_plan(pool, out, value, false, false);
    basis->forward[stage].slope = contraction_plan(pool, out, slope, false, false);
    basis->backward[stage].value = contraction_plan(pool, back, value, true, false);
    basis->backward[stage].slope = contraction_plan(pool, back, slope, true, false);
    basis->added_slope[stage] = contraction_plan(pool, back, slope, true, true);
  }
}

Basis *basis_create(Pool *pool, int dimension, const Rule *nodes, const Rule *points) {
  Basis *basis = pool_take(pool, 1, sizeof *basis);
  if (!basis) return NULL;
  const int n = nodes->count, q = points->count;
  basis->dimension = dimension;
  basis->node_count = lattice_stride(n, dimension);
  basis->point_count = lattice_stride(q, dimension);
  basis->axis_points = q;
  basis->collocated = n == q && nodes->points[0] == points->points[0];
  basis->stride = (lattice_stride(n > q ? n : q, dimension - 1) * (n > q ? q : n) + 7) / 8 * 8;
  for (int i = 0; i < 2; i++) basis->work[i] = pool_doubles(pool, dimension * basis->stride);
  plan_axes(basis, pool, nodes, points);

  basis->weights = pool_doubles(pool, basis->point_count);
  if (!basis->weights) return NULL;
  for (int i = 0; i < basis->point_count; i++) {
    basis->weights[i] = 1;
    for (int axis = 0; axis < dimension; axis++)
      basis->weights[i] *= points->weights[i / lattice_stride(q, axis) % q];
  }
  return basis;
}

// After a stage there are a partial value, which has slot 0, and a partial derivative along the
// axis of each stage so far.
static double *partial(const Basis *basis, int stage, int slot) {
  return basis->work[stage] + slot * basis->stride;
}

// The same set, with a bit for each stage.
static unsigned stages_of(const Basis *basis, unsigned axes) {
  unsigned stages = 0;
  for (int s = 0; s < basis->dimension; s++) stages |= (axes >> basis->axes[s] & 1) << s;
  return stages;
}

void basis_evaluate(const Basis *basis, unsigned axes, const double *nodal, double *values,
                    double *gradient) {
  const int last = basis->dimension == 3 ? 2 : 1, size = basis->point_count;
  const unsigned stages = stages_of(basis, axes);
  if (basis->collocated) {
    if (values) memcpy(values, nodal, size * sizeof *values);
    for (int s = 0; s <= last; s++)
      if (stages >> s & 1) contraction_apply(&basis->forward[s].slope, nodal, gradient + s * size);
    return;
  }
  const double *value = nodal;
  for (int s = 0; s <= last; s++) {
    const AxisContractions *along = &basis->forward[s];
    for (int b = 0; b <= s; b++)
      if (stages >> b & 1)
        contraction_apply(b == s ? &along->slope : &along->value,
                          b == s ? value : partial(basis, s - 1, b + 1),
                          s == last ? gradient + basis->axes[b] * size : partial(basis, s, b + 1));
    double *next = s == last ? values : partial(basis, s, 0);
    if (values || stages >> (s + 1)) contraction_apply(&along->value, value, next);
    value = next;
  }
}

void basis_evaluate_transpose(const Basis *basis, unsigned axes, const double *values,
                              const double *gradient, double *nodal) {
  const int last = basis->dimension == 3 ? 2 : 1, size = basis->point_count;
  const unsigned stages = stages_of(basis, axes);
  const double *value = values;
  if (basis->collocated) {
    if (values) memcpy(nodal, values, size * sizeof *nodal);
    for (int s = last; s >= 0; s--)
      if (stages >> s & 1)
        contraction_apply(values || stages >> (s + 1) ? &basis->added_slope[s]
                                                      : &basis->backward[s].slope,
                          gradient + s * size, nodal);
    return;
  }
  for (int s = last; s >= 0; s--) {
    const AxisContractions *along = &basis->backward[s];
    double *next = s == 0 ? nodal : partial(basis, s - 1, 0);
    if (value) contraction_apply(&along->value, value, next);
    for (int b = s; b >= 0; b--) {
      if (!(stages >> b & 1)) continue;
      const double *in = s == last ? gradient + basis->axes[b] * size : partial(basis, s, b + 1);
      if (b == s)
        contraction_apply(value ? &basis->added_slope[s] : &along->slope, in, next);
      else
        contraction_apply(&along->value, in, partial(basis, s - 1, b + 1));
    }
    if (value || stages >> s & 1) value = next;
  }
}

void basis_apply(const Basis *basis, const double *nodal, double *at_points) {
  basis_evaluate(basis, 0, nodal, at_points, NULL);
}

void basis_apply_transpose(const Basis *basis, const double *at_points, double *nodal) {
  basis_evaluate_transpose(basis, 0, at_points, NULL, nodal);
}
