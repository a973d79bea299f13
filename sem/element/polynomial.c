#include "sem/element/polynomial.h"

#include <math.h>

// From Chebyshev points, Newton's method reaches rounding in half as many.
enum { NEWTON_STEPS = 12 };

typedef struct {
  double value, slope;
} Legendre;

static Legendre legendre(int degree, double x) {
  Legendre lower = {0, 0}, present = {1, 0};
  for (int n = 0; n < degree; n++) {
    const Legendre next = {((2 * n + 1) * x * present.value - n * lower.value) / (n + 1),
                           lower.slope + (2 * n + 1) * present.value};
    lower = present;
    present = next;
  }
  return present;
}

double legendre_value(int degree, double x) {
  return legendre(degree, x).value;
}

static void set_mirrored(Rule *rule, int index, double x, double weight) {
  const int mirrored = rule->count - 1 - index;
  rule->points[mirrored] = -x;
  rule->points[index] = index == mirrored ? 0 : x;
  rule->weights[index] = rule->weights[mirrored] = weight;
}

Rule rule_gauss(int count) {
  Rule rule = {.count = count};
  for (int i = 0; 2 * i < count; i++) {
    double x = -cos(M_PI * (i + 0.75) / (count + 0.5));
    for (int step = 0; step < NEWTON_STEPS; step++) {
      const Legendre p = legendre(count, x);
      x -= p.value / p.slope;
    }
    const double slope = legendre(count, x).slope;
    set_mirrored(&rule, i, x, 2 / ((1 - x * x) * slope * slope));
  }
  return rule;
}

Rule rule_lobatto(int count) {
  Rule rule = {.count = count};
  const int degree = count - 1;
  const double eigenvalue = degree * (degree + 1.0);
  for (int i = 0; 2 * i < count; i++) {
    // The points are the roots of (1 - x^2) P', whose slope is -degree (degree + 1) P.
    double x = -cos(M_PI * i / degree);
    for (int step = 0; step < NEWTON_STEPS; step++) {
      const Legendre p = legendre(degree, x);
      x += (1 - x * x) * p.slope / (eigenvalue * p.value);
    }
    const double value = legendre(degree, x).value;
    set_mirrored(&rule, i, x, 2 / (eigenvalue * value * value));
  }
  return rule;
}

static double product_without(int count, const double *nodes, int index, int skipped, double x) {
  double product = 1;
  for (int j = 0; j < count; j++)
    if (j != index && j != skipped) product *= (x - nodes[j]) / (nodes[index] - nodes[j]);
  return product;
}

double lagrange_value(int count, const double *nodes, int index, double x) {
  return product_without(count, nodes, index, index, x);
}

double lagrange_slope(int count, const double *nodes, int index, double x) {
  double sum = 0;
  for (int j = 0; j < count; j++)
    if (j != index) sum += product_without(count, nodes, index, j, x) / (nodes[index] - nodes[j]);
  return sum;
}
