// Judges a gradient against finite differences. Everything here is collective.
#ifndef NEKADJ_ADJOINT_CHECK_H
#define NEKADJ_ADJOINT_CHECK_H

#include "adjoint/differences.h"
#include "adjoint/gradient.h"

enum { CHECK_DIRECTIONS = 4, TAYLOR_ROWS = 5 };

typedef enum {
  VERDICT_RIGHT,
  VERDICT_WRONG,
  VERDICT_UNRESOLVED, // the differences disagree among themselves as much as with the gradient
} Verdict;

typedef struct {
  double plain;     // relative, in L2
  double projected; // the same, of the divergence-free parts
} Distance;

typedef struct {
  const char *name;
  double differences, adjoint;
} CheckedDirection;

// NaN stands where a run failed, or there is no row before.
typedef struct {
  double distance, remainder, order;
} TaylorRow;

typedef struct {
  Pool pool;
  const Gradient *gradient;
  Differences differences;
  bool continuous;
  double tolerance;
  double scale;    // how far the initial field must move to change the objective by its own size
  double distance; // of the central differences
  double *work[2];

  CheckedDirection directions[CHECK_DIRECTIONS];
  double relative_error;
  double uncertainty; // of the differences, relative; known only if the error is large

  TaylorRow taylor[TAYLOR_ROWS];
  double taylor_order;

  Distance from_discrete; // for the continuous adjoint
  double *pointwise;      // the gradient by differences, after check_pointwise
  Distance from_pointwise;
} Check;

// For a gradient that has been computed, whose sweep's steps are frozen. `final` is that run's
// final velocity. The gradient and the initial field outlive the check.
bool check_create(const Gradient *gradient, const double *initial, const double *final,
                  Check **created, Error *error);

void check_destroy(Check **check);

bool check_directions(Check *check, Error *error);
bool check_taylor(Check *check, Error *error);
bool check_pointwise(Check *check, Error *error);
bool check_against_discrete(Check *check, const double *discrete, Error *error);

// From the checks that have been made. Not collective.
double check_worst_error(const Check *check);
Verdict check_verdict(const Check *check);

#endif
