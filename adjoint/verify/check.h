// The judgement of a gradient, for the command `check`: central differences along a few directions
// for each control, a Taylor test, and the dot-product test. Everything here is collective.
#ifndef NEKADJ_ADJOINT_VERIFY_CHECK_H
#define NEKADJ_ADJOINT_VERIFY_CHECK_H

#include "adjoint/gradient/gradient.h"
#include "adjoint/verify/differences.h"

enum { CHECK_DIRECTIONS = 4, TAYLOR_ROWS = 5 };

typedef enum {
  VERDICT_RIGHT,
  VERDICT_WRONG,
  VERDICT_UNRESOLVED, // the differences are too uncertain to judge, or there is no derivative
} Verdict;

typedef struct {
  double plain;     // relative, in L2
  double projected; // the same, of the divergence-free parts
} Distance;

typedef struct {
  const char *name;
  Slope differences;
  double adjoint;
} CheckedDirection;

// NaN stands where a run failed, or there is no row before.
typedef struct {
  double distance, remainder, order;
} TaylorRow;

typedef struct {
  const Control *control;
  int direction_count;
  CheckedDirection directions[CHECK_DIRECTIONS];
  const Slope *flaw; // differences that found no slope, if there are any
  int runs;
  double distance; // the shortest that gave a slope
  double scale;    // how far the control moves before the objective changes much, or bends

  // Both relative to the differences. Neither says anything if the derivative is zero.
  double relative_error, uncertainty;
  bool zero;              // by the differences and by the adjoint
  double bound;           // on both, if so
  Distance from_discrete; // for the continuous adjoint
} ControlCheck;

typedef struct {
  Pool pool;
  const Gradient *gradient;
  Differences differences;
  Journal journal; // of their runs; its watch is the check's
  Flow flow;       // the gradient's, with tight solves, and the steps that it took
  Sweep sweep;     // of that
  bool continuous;
  double tolerance;
  double *work[2]; // changes
  double duration; // of the run, or of one step if it takes none
  double *sizes;   // [field]: typical values
  double value;    // the objective, as the differences' runs give it
  double size;     // of its terms
  Error setback;   // the last failure of such a run

  int control_count;
  ControlCheck *controls;

  TaylorRow taylor[TAYLOR_ROWS];
  double taylor_order;
  double dot_product; // the relative gap; zero for a steady flow, which has no tangent run

  double *pointwise; // the gradient by the initial field from differences, after check_pointwise
  Distance from_pointwise;
} Check;

// For a gradient that has been computed, over `steps` steps. The gradient outlives the check, and
// that of a steady flow has a warm start. With `pointwise`, the journal has room for
// check_pointwise.
bool check_create(const Gradient *gradient, int64_t steps, bool pointwise, Check **created,
                  Error *error);

void check_destroy(Check **check);

// Each leaves the flow with the case's own controls.
bool check_directions(Check *check, int control, Error *error);
bool check_taylor(Check *check, Error *error);
bool check_pointwise(Check *check, Error *error);

// With a discrete gradient, which may be the checked one: the dot-product test, and the distances.
bool check_against_discrete(Check *check, const Gradient *discrete, Error *error);

// From the checks that have been made. Not collective.
double check_relative_error(const Check *check);
Distance check_distance_from_discrete(const Check *check);
double check_worst_error(const Check *check);
Verdict check_verdict(const Check *check);
Verdict check_control_verdict(const Check *check, const ControlCheck *row);

// The control that does worst; for VERDICT_UNRESOLVED, one that is unresolved. Not collective.
const ControlCheck *check_culprit(const Check *check);

#endif
