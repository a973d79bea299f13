// What a type of objective measures in one state of the flow, as a table of methods. An objective
// calls them, and integrates over time. Everything here is collective.
//
// To add a type, write these methods and an ObjectiveType in one file, and list it in integrand.c.
#ifndef NEKADJ_ADJOINT_OBJECTIVES_INTEGRAND_H
#define NEKADJ_ADJOINT_OBJECTIVES_INTEGRAND_H

#include "adjoint/controls/design.h"

typedef struct Integrand Integrand;

// Derivatives by an objective's own data: this rank's parts of them.
typedef struct {
  Coefficients coefficients;
  double diffusivity; // of the field that it measures
  double *weight;     // [node], or NULL if it is not wanted
  double *target;     // a load, or NULL likewise
} IntegrandData;

// A type's own struct starts with an Integrand. All but the first method may use flow->work.load as
// scratch.
typedef struct IntegrandMethods {
  size_t size;
  bool (*prepare)(Integrand *integrand, Error *error); // optional
  bool (*measure)(Integrand *integrand, const FlowState *state, double *value, Error *error);
  // Adds `factor` times the derivatives by the values, a load of all fields, and by the pressure.
  // It is called in a reverse sweep, where a state has only its values and its clock. A function of
  // the final state may not depend on the pressure, and gets NULL for it.
  bool (*differentiate)(Integrand *integrand, const FlowState *state, double factor, double *load,
                        double *pressure, Error *error);
  // Optional, and not collective. Adds the derivatives by the data, in the first sweep.
  void (*differentiate_data)(Integrand *integrand, const FlowState *state, IntegrandData *by);
} IntegrandMethods;

struct Integrand {
  Pool pool;
  const IntegrandMethods *methods;
  const Design *design;
  const Flow *flow;              // the design's
  const Goal *goal;              // likewise
  const Field *field;            // that it measures
  double *weight, *target;       // fields at the last state's time, or NULL for one and for zero
  double *by_weight, *by_target; // room for the derivatives by those that a control reaches
};

// Steady functions are sampled here. The design outlives the integrand.
bool integrand_create(const Design *design, Integrand **created, Error *error);

void integrand_destroy(Integrand **integrand);

// Samples the steady functions anew, after the controls have changed.
bool integrand_revise(Integrand *integrand, Error *error);

// The methods, with the weight and the target brought up to the state's time.
bool integrand_measure(Integrand *integrand, const FlowState *state, double *value, Error *error);
bool integrand_differentiate(Integrand *integrand, const FlowState *state, double factor,
                             double *load, double *pressure, Error *error);

// After integrand_measure: its derivatives by the controls, with the state held as it is:
// [control].
bool integrand_slopes(Integrand *integrand, const FlowState *state, double *slopes, Error *error);

#endif
