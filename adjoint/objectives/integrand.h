// What a type of term measures in one state of the flow, as a table of methods. A measured term
// calls them, and integrates over time. Everything here is collective.
//
// To add a type, write these methods and a TermType in one file, and list it in integrand.c.
#ifndef NEKADJ_ADJOINT_OBJECTIVES_INTEGRAND_H
#define NEKADJ_ADJOINT_OBJECTIVES_INTEGRAND_H

#include "adjoint/controls/design.h"
#include "sem/measures/integral.h"

typedef struct Integrand Integrand;

// Where the derivatives by a state are added. Each may be NULL.
typedef struct {
  double *values; // a load of all fields
  double *pressure;
  const ShapeLoad *shape;
} StateBars;

// The same for all that an integrand depends on: this rank's parts.
typedef struct {
  StateBars state;
  double *weight; // [node]
  double *target; // a load
  Coefficients *coefficients;
  double *slopes; // [control], through its own functions; it comes with the coefficients
} IntegrandBars;

// A type's own struct starts with an Integrand. All but the first method may use the flow's
// workspace.
typedef struct IntegrandMethods {
  size_t size;
  bool (*prepare)(Integrand *integrand, Error *error); // optional
  // Gives this rank's parts.
  bool (*measure)(Integrand *integrand, const FlowState *state, IntegralValue *value, Error *error);
  // Adds `factor` times the derivatives. In a reverse sweep a state has only its values and its
  // clock, and its pressure if `reads_pressure` asks for that.
  bool (*differentiate)(Integrand *integrand, const FlowState *state, double factor,
                        IntegrandBars by, Error *error);
  // Optional. Adds `factor` times those by a control's own values to a gradient.
  bool (*differentiate_control)(Integrand *integrand, double factor, double *gradient,
                                Error *error);
} IntegrandMethods;

struct Integrand {
  Pool pool;
  const IntegrandMethods *methods;
  const Design *design;
  const Flow *flow; // the design's
  int index;        // of the term
  const Term *term;
  const TermNumbers *numbers;    // as the controls now have them
  const Field *field;            // that it measures
  bool reads_pressure;           // for its derivatives by the state
  double *weight, *target;       // fields at the last state's time, or NULL for one and for zero
  double *by_weight, *by_target; // room for the derivatives by those that a control reaches
};

// Steady functions are sampled here. The design outlives the integrand, which holds until the mesh
// moves.
bool integrand_create(const Design *design, int term, Integrand **created, Error *error);

void integrand_destroy(Integrand **integrand);

// Samples the steady functions anew, after the controls have changed.
bool integrand_revise(Integrand *integrand, Error *error);

// The methods, with the weight and the target brought up to the state's time. The first sums over
// the ranks.
bool integrand_measure(Integrand *integrand, const FlowState *state, IntegralValue *value,
                       Error *error);
bool integrand_differentiate(Integrand *integrand, const FlowState *state, double factor,
                             StateBars by, Error *error);

// After integrand_measure: its derivatives by the controls, with the state and the mesh held as
// they are: [control].
bool integrand_slopes(Integrand *integrand, const FlowState *state, double *slopes, Error *error);

// Not collective, for the types' own use. Makes the integral of a function of a space's fields over
// the term's boundary, or over the volume. Check the pool after.
Integral *integrand_create_integral(Integrand *integrand, const Space *space,
                                    PointFunction function);

#endif
