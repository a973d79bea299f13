// An adjoint stepper, which carries a sensitivity from the end of a run back to its start. The
// gradient and the stability analyses drive one. Everything here is collective.
//
// Reversing the step that left state n reads the taped parts of state n: its clock and its values,
// with subcycling its older levels, for the discrete derivative by a diffusivity or the shape its
// solves, and for the shape or an integrand of the pressure its forces.
// What a step needs of state n + 1 is taken a step early, while that state is at hand, so that no
// step has to be run again.
#ifndef NEKADJ_ADJOINT_STEPPERS_ADJOINT_H
#define NEKADJ_ADJOINT_STEPPERS_ADJOINT_H

#include "adjoint/controls/sensitivity.h"
#include "adjoint/newton/steady.h"
#include "adjoint/objectives/objective.h"

typedef struct Adjoint Adjoint;

// What a method provides. Its own struct starts with an Adjoint. Loads hold all fields.
typedef struct {
  size_t size;
  void (*declare)(Adjoint *adjoint); // its parts; the caller checks the pool
  // Starts at the flow's final state, from the derivative by that state's values: a load.
  bool (*start)(Adjoint *adjoint, const FlowState *final, const double *by_final, Error *error);
  // Reverses the step that left a state. That of a steady flow has no steps, and no norm.
  bool (*step)(Adjoint *adjoint, const FlowState *state, Error *error);
  // The L2 norm of the adjoint velocity, after that.
  double (*norm)(const Adjoint *adjoint, const FlowState *state);
  // Once at state 0, gives the derivative by the initial values: a load.
  void (*finish)(const Adjoint *adjoint, double *by_initial);
} AdjointMethods;

struct Adjoint {
  Pool pool;
  const AdjointMethods *methods;
  const Flow *flow;
  const Objective *objective; // or NULL
  const Objective *running;   // the same, if it has a time integral
  const Steady *steady;       // for the adjoint of a steady flow
  Sensitivity sensitivity;
  StateParts parts;                // all that one reverse step hands to the next
  const double *values;            // the adjoint fields, up to a factor
  double *by_pressure;             // takes the derivative by the final pressure, if the method can
  bool reads_solves, reads_forces; // so the flow's state must keep them, and tape them
};

extern const AdjointMethods DISCRETE_ADJOINT, CONTINUOUS_ADJOINT, STEADY_ADJOINT;

// Without an objective, it finds only the derivative by the initial values. Both outlive it.
bool adjoint_create(const Flow *flow, AdjointMethod method, const Objective *objective,
                    Adjoint **created, Error *error);

// The same for a steady flow, whose method outlives the adjoint.
bool adjoint_create_steady(const Steady *steady, const Objective *objective, Adjoint **created,
                           Error *error);

// Clears the parts, and calls the method.
bool adjoint_start(Adjoint *adjoint, const FlowState *final, const double *by_final, Error *error);

// The same, from the objective's own derivatives by the final state.
bool adjoint_start_from_objective(Adjoint *adjoint, const FlowState *final, Error *error);

void adjoint_destroy(Adjoint **adjoint);

#endif
