// A goal's terms as functions of a run's states, of which the last is the objective. A gradient
// shows them each state, and an adjoint asks for the derivatives of one. Everything here is
// collective, unless it says otherwise.
#ifndef NEKADJ_ADJOINT_OBJECTIVES_OBJECTIVE_H
#define NEKADJ_ADJOINT_OBJECTIVES_OBJECTIVE_H

#include "adjoint/objectives/measured_term.h"
#include "sem/stepping/sweep.h"

typedef struct {
  Pool pool;
  const Design *design;
  int count;              // of terms
  MeasuredTerm *measured; // [term]; a formula's is zeroed
  StateParts parts;       // what the first sweep hands from state to state
  double *load;           // scratch, for an external sum

  // After objective_finish.
  double value;
  double *values, *sizes; // [term], as a measured term has them

  // After objective_select, the derivatives of that term.
  double *weights; // [term]
  double *slopes;  // [number], with the flow and the mesh held as they are
} Objective;

// Without `slopes`, only the values will be known. The design outlives the objective.
bool objective_create(const Design *design, bool slopes, Objective **created, Error *error);

void objective_destroy(Objective **objective);

// Not collective. Whether its derivatives need the pressure of each state.
bool objective_reads_pressure(const Objective *objective);

// Catches up with the design's controls, and finds the terms that are known at the start.
bool objective_prepare(Objective *objective, Error *error);

// Take in the state at step 0, after preparing; the one after each step; and the final one.
bool objective_start(Objective *objective, const FlowState *state, Error *error);
bool objective_see(Objective *objective, const FlowState *state, Error *error);
bool objective_finish(Objective *objective, const FlowState *state, Error *error);

// Runs a sweep from the design's initial values, and takes in all its states.
bool objective_run(Objective *objective, Sweep *sweep, Error *error);

// Not collective, but the same on every rank. Chooses the term whose derivatives the rest add.
bool objective_select(Objective *objective, int term, Error *error);

// By the initial state, by the final one, and by any state through the time integrals. An
// external objective's are among them.
bool objective_add_start(const Objective *objective, StateBars by, Error *error);
bool objective_add_end(const Objective *objective, const FlowState *state, StateBars by,
                       Error *error);
bool objective_add_running(const Objective *objective, const FlowState *state, bool final,
                           StateBars by, Error *error);

// Those of the integrands, as they count over the step that led to the state, for each unit of
// time.
bool objective_add_rate(const Objective *objective, const FlowState *state, StateBars by,
                        Error *error);

// By the controls' own values, to a gradient.
bool objective_add_costs(const Objective *objective, double *gradient, Error *error);

#endif
