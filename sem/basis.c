#include "sem/basis.h"

#include <string.h>

static int power(int base, int exponent) {
  int result = 1;
  for (int i = 0; i < exponent; i++) result *= base;
  return result;
}

// Axes are taken x first going forward, and x last going back.
static void plan_axes(Basis *basis, Pool *pool, const Rule *nodes, const Rule *points) {
  const int n = nodes->count, q = points->count;
  double value[MAX_RULE_POINTS * MAX_RULE_POINTS], slope[MAX_RULE_POINTS * MAX_RULE_POINTS];
  for (int i = 0; i < q; i++)
    for (int j = 0; j < n; j++) {
      value[i * n + j] = lagrange_value(n, nodes->points, j, points->points[i]);
      slope[i * n + j] = lagrange_slope(n, nodes->points, j, points->points[i]);
    }
  for (int axis = 0; axis < basis->dimension; axis++) {
    const int outer = power(n, basis->dimension - 1 - axis), inner = power(q, axis);
    const ContractionShape out = {outer, n, q, inner}, back = {outer, q, n, inner};
    basis->forward[axis].value = contraction_plan(pool, out, value, false, false);
    basis->forward[axis].slope = contraction_plan(pool, out, slope, false, false);
    basis->backward[axis].value = contraction_plan(pool, back, value, true, false);
    basis->backward[axis].slope = contraction_plan(pool, back, slope, true, false);
    basis->added_slope[axis] = contraction_plan(pool, back, slope, true, true);
  }
}

Basis *basis_create(Pool *pool, int dimension, const Rule *nodes, const Rule *points) {
  Basis *basis = pool_take(pool, 1, sizeof *basis);
  if (!basis) return NULL;
  const int n = nodes->count, q = points->count;
  basis->dimension = dimension;
  basis->node_count = power(n, dimension);
  basis->point_count = power(q, dimension);
  basis->collocated = n == q && nodes->points[0] == points->points[0];
  basis->stride = (power(n > q ? n : q, dimension - 1) * (n > q ? q : n) + 7) / 8 * 8;
  for (int i = 0; i < 2; i++) basis->work[i] = pool_doubles(pool, dimension * basis->stride);
  plan_axes(basis, pool, nodes, points);

  basis->weights = pool_doubles(pool, basis->point_count);
  if (!basis->weights) return NULL;
  for (int i = 0; i < basis->point_count; i++) {
    basis->weights[i] = 1;
    for (int axis = 0; axis < dimension; axis++)
      basis->weights[i] *= points->weights[i / power(q, axis) % q];
  }
  return basis;
}

static const Contraction *choose(const AxisContractions *contractions, bool slope) {
  return slope ? &contractions->slope : &contractions->value;
}

void basis_apply(const Basis *basis, int axis, const double *nodal, double *at_points) {
  const double *in = nodal;
  for (int a = 0; a < basis->dimension; a++) {
    double *out = a == basis->dimension - 1 ? at_points : basis->work[a];
    contraction_apply(choose(&basis->forward[a], a == axis), in, out);
    in = out;
  }
}

void basis_apply_transpose(const Basis *basis, int axis, const double *at_points, double *nodal) {
  const double *in = at_points;
  for (int a = basis->dimension - 1; a >= 0; a--) {
    double *out = a == 0 ? nodal : basis->work[a - 1];
    contraction_apply(choose(&basis->backward[a], a == axis), in, out);
    in = out;
  }
}

// Once the axes up to `axis` are done there are a partial value, which has slot 0, and a partial
// derivative along each of those axes.
static double *partial(const Basis *basis, int axis, int slot) {
  return basis->work[axis] + slot * basis->stride;
}

void basis_evaluate(const Basis *basis, const double *nodal, double *values, double *gradient) {
  const int last = basis->dimension - 1, size = basis->point_count;
  if (basis->collocated) {
    if (values) memcpy(values, nodal, size * sizeof *values);
    for (int a = 0; a <= last; a++)
      contraction_apply(&basis->forward[a].slope, nodal, gradient + a * size);
    return;
  }
  const double *value = nodal;
  for (int a = 0; a <= last; a++) {
    const AxisContractions *along = &basis->forward[a];
    for (int b = 0; b <= a; b++)
      contraction_apply(choose(along, b == a), b == a ? value : partial(basis, a - 1, b + 1),
                        a == last ? gradient + b * size : partial(basis, a, b + 1));
    double *next = a == last ? values : partial(basis, a, 0);
    if (next) contraction_apply(&along->value, value, next);
    value = next;
  }
}

void basis_evaluate_transpose(const Basis *basis, const double *values, const double *gradient,
                              double *nodal) {
  const int last = basis->dimension - 1, size = basis->point_count;
  if (basis->collocated) {
    if (values) memcpy(nodal, values, size * sizeof *nodal);
    for (int a = 0; a <= last; a++)
      contraction_apply(values || a > 0 ? &basis->added_slope[a] : &basis->backward[a].slope,
                        gradient + a * size, nodal);
    return;
  }
  const double *value = values;
  for (int a = last; a >= 0; a--) {
    const AxisContractions *along = &basis->backward[a];
    double *next = a == 0 ? nodal : partial(basis, a - 1, 0);
    if (value) contraction_apply(&along->value, value, next);
    for (int b = a; b >= 0; b--) {
      const double *in = a == last ? gradient + b * size : partial(basis, a, b + 1);
      if (b == a)
        contraction_apply(value ? &basis->added_slope[a] : &along->slope, in, next);
      else
        contraction_apply(&along->value, in, partial(basis, a - 1, b + 1));
    }
    value = next;
  }
}
