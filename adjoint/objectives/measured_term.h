// One measured term over a run: an integrand's value at an instant, or its integral over time, with
// its derivatives by the numbers. An objective has one for each such term. Everything here is
// collective, unless it says otherwise.
#ifndef NEKADJ_ADJOINT_OBJECTIVES_MEASURED_TERM_H
#define NEKADJ_ADJOINT_OBJECTIVES_MEASURED_TERM_H

#include "adjoint/objectives/integrand.h"
#include "adjoint/objectives/objective_sums.h"

typedef struct {
  const Design *design;
  int index;
  const Term *term;
  Integrand *integrand;
  int64_t moves;   // the design's, when the integrand was made
  bool has_slopes; // a number changes the term itself, besides the flow and the mesh

  // Of a time integral.
  ObjectiveSums sums;
  TimeIntegral *magnitude; // or NULL
  double *knots;           // [number]: the derivatives so far, of which only the signals' are kept

  // After measured_term_close.
  double value, size; // the latter is that of the parts which add up to the former
  double divisor;
  double *slopes; // [number]: the derivatives, with the flow and the mesh held as they are
} MeasuredTerm;

// Not collective. Without `slopes`, only the value will be known. The term lives in the parts'
// pool, and adds to them what it hands from state to state. Check the pool after.
void measured_term_init(MeasuredTerm *self, const Design *design, int term, bool slopes,
                        StateParts *parts);

// Not collective.
void measured_term_free(MeasuredTerm *self);

// Catches up with the design's controls, and forgets the last run.
bool measured_term_start(MeasuredTerm *self, Error *error);

// A time integral takes in each state of a run.
bool measured_term_see(MeasuredTerm *self, const FlowState *state, Error *error);

// Finds the value: from the state of the term's instant, or after the run's final one.
bool measured_term_close(MeasuredTerm *self, const FlowState *state, Error *error);

// Not collective. Adds `factor` times a ratio's derivative through its divisor, by the initial
// state.
void measured_term_add_divisor(const MeasuredTerm *self, double factor, StateBars by);

#endif
