// Quadrature rules on [-1, 1], and Lagrange polynomials.
#ifndef NEKADJ_SEM_ELEMENT_POLYNOMIAL_H
#define NEKADJ_SEM_ELEMENT_POLYNOMIAL_H

enum { MAX_RULE_POINTS = 32 };

typedef struct {
  int count;
  double points[MAX_RULE_POINTS]; // increasing, and symmetric to the last bit
  double weights[MAX_RULE_POINTS];
} Rule;

Rule rule_gauss(int count);
Rule rule_lobatto(int count);

// At x, the polynomial that is one at nodes[index] and zero at the other nodes; and its slope.
double lagrange_value(int count, const double *nodes, int index, double x);
double lagrange_slope(int count, const double *nodes, int index, double x);

#endif
