// Gauss quadrature rules on [-1, 1], and the Lagrange polynomials through their points. The
// velocity's nodes are Gauss-Lobatto-Legendre (GLL) points, and the pressure's are Gauss-Legendre
// (GL) points. Bases, meshes and probes are built from them.
#ifndef NEKADJ_SEM_ELEMENT_POLYNOMIAL_H
#define NEKADJ_SEM_ELEMENT_POLYNOMIAL_H

enum { MAX_RULE_POINTS = 32 };

typedef struct {
  int count;
  double points[MAX_RULE_POINTS]; // increasing, and symmetric to the last bit
  double weights[MAX_RULE_POINTS];
} Rule;

// Returns the Gauss-Legendre rule of `count` points, which is at most MAX_RULE_POINTS.
Rule rule_gauss(int count);

// Returns the Gauss-Lobatto-Legendre rule likewise. Its points include both ends.
Rule rule_lobatto(int count);

// Evaluates the Legendre polynomial of a degree.
double legendre_value(int degree, double x);

// Evaluates at x the polynomial that is one at nodes[index] and zero at the other nodes.
double lagrange_value(int count, const double *nodes, int index, double x);

// Evaluates that polynomial's derivative.
double lagrange_slope(int count, const double *nodes, int index, double x);

#endif
