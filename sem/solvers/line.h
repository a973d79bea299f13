// The one-dimensional generalized eigenproblems that diagonalize the operators on a box. The direct
// solver uses them for whole axes, and Schwarz's method for single elements.
#ifndef NEKADJ_SEM_SOLVERS_LINE_H
#define NEKADJ_SEM_SOLVERS_LINE_H

#include "sem/element/polynomial.h"
#include "sem/operators/boundary.h"

// For the velocity component along the line, for one across it, or for the pressure.
typedef enum { MODES_NORMAL, MODES_TANGENTIAL, MODES_PRESSURE } ModesKind;

// A row of elements.
typedef struct {
  int order, elements, nodes;
  const double *edges;
  BoundaryKind ends[2];
  Rule lobatto, gauss;
  double transfers[2]; // h over the conductivity, at an end with convection
} Line;

Line line_describe(int order, int elements, const double *edges, const BoundaryKind ends[2]);

// Whether an end of this kind fixes a velocity component.
bool line_fixes(BoundaryKind end, ModesKind kind);

// Of a line that is not periodic: fills in the stiffness between an end node and each node, and
// returns the end's mass.
double line_end_column(const Line *line, int end, double *stiffness);

int line_unknown_count(const Line *line, ModesKind kind);

// The unknown of a point counted from the lower end, or -1 if it is fixed.
int line_unknown(const Line *line, ModesKind kind, int point);

// Solves stiffness s = value mass s for `count` unknowns from `first`, with the others held at
// zero. The vectors are [count][count] and orthonormal by the mass. The values increase, and a
// constant mode's is exactly zero.
bool line_diagonalize(const Line *line, ModesKind kind, int first, int count, double *vectors,
                      double *values, Error *error);

// The same for the pressure, among the combinations of `count` functions: [count][unknown]. The
// vectors hold the coefficients of those.
bool line_diagonalize_span(const Line *line, int count, const double *functions, double *vectors,
                           double *values, Error *error);

// Whether the line, with its ends' conditions, is its own mirror image.
bool line_is_symmetric(const Line *line);

// For a symmetric line and all its unknowns. The even modes come first, and then the odd ones.
bool line_diagonalize_by_parity(const Line *line, ModesKind kind, int *even_count, double *vectors,
                                double *values, Error *error);

#endif
