#include "sem/element/interpolant.h"

#include <stddef.h>

#include "sem/element/lattice.h"

// The Lagrange polynomials of one axis, at one point.
typedef struct {
  int count;
  double values[MAX_RULE_POINTS], slopes[MAX_RULE_POINTS];
} Factors;

Interpolant interpolant_create(int dimension, int order) {
  Interpolant self = {dimension, lattice_stride(order + 1, dimension),
                      .nodes = rule_lobatto(order + 1)};
  for (int i = 0; i <= order; i++) {
    double product = 1;
    for (int j = 0; j <= order; j++)
      if (j != i) product *= self.nodes.points[i] - self.nodes.points[j];
    self.scales[i] = 1 / product;
  }
  return self;
}

// Each polynomial is the product over the nodes before its own, times that over those after. Unlike
// the barycentric formula, this divides by nothing, and so holds at the nodes too.
static void fill_factors(const Interpolant *self, double r, Factors *factors) {
  const int count = factors->count = self->nodes.count;
  double product = 1, slope = 0;
  for (int i = 0; i < count; i++) {
    factors->values[i] = self->scales[i] * product;
    factors->slopes[i] = self->scales[i] * slope;
    slope = slope * (r - self->nodes.points[i]) + product;
    product *= r - self->nodes.points[i];
  }
  product = 1, slope = 0;
  for (int i = count - 1; i >= 0; i--) {
    factors->slopes[i] = factors->slopes[i] * product + factors->values[i] * slope;
    factors->values[i] *= product;
    slope = slope * (r - self->nodes.points[i]) + product;
    product *= r - self->nodes.points[i];
  }
}

// The value, and then the slope along each axis.
static void contract(const Factors axes[3], const double *nodal, double sums[4]) {
  const Factors *x = &axes[0], *y = &axes[1], *z = &axes[2];
  for (int k = 0; k < z->count; k++) {
    double plane[3] = {0};
    for (int j = 0; j < y->count; j++, nodal += x->count) {
      double value = 0, slope = 0;
      for (int i = 0; i < x->count; i++) {
        value += x->values[i] * nodal[i];
        slope += x->slopes[i] * nodal[i];
      }
      plane[0] += y->values[j] * value;
      plane[1] += y->values[j] * slope;
      plane[2] += y->slopes[j] * value;
    }
    for (int i = 0; i < 3; i++) sums[i] += z->values[k] * plane[i];
    sums[3] += z->slopes[k] * plane[0];
  }
}

void interpolant_evaluate(const Interpolant *interpolant, const double reference[3], int components,
                          const double *nodal, double *values, double (*slopes)[3]) {
  Factors axes[3] = {[2] = {.count = 1, .values = {1}}};
  for (int axis = 0; axis < 3 && axis < interpolant->dimension; axis++)
    fill_factors(interpolant, reference[axis], &axes[axis]);
  for (int c = 0; c < components; c++) {
    double sums[4] = {0};
    contract(axes, nodal + (size_t)c * interpolant->size, sums);
    values[c] = sums[0];
    for (int axis = 0; slopes && axis < 3; axis++) slopes[c][axis] = sums[1 + axis];
  }
}
