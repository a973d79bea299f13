// What a type of objective measures in one state of the flow. Everything here is collective.
//
// To add a type, write these methods and an ObjectiveType in one file, and list it in integrand.c.
#ifndef NEKADJ_ADJOINT_INTEGRAND_H
#define NEKADJ_ADJOINT_INTEGRAND_H

#include "adjoint/goal.h"
#include "sem/flow.h"

typedef struct Integrand Integrand;

// A type's own struct starts with an Integrand. Both of the last may use flow->load as scratch.
typedef struct IntegrandMethods {
  size_t size;
  bool (*prepare)(Integrand *integrand, Error *error); // optional
  bool (*measure)(Integrand *integrand, double *value, Error *error);
  // Adds `factor` times the derivatives by the velocity, a load, and by the pressure. It is called
  // in a reverse sweep, where the flow has only its velocity and its clock. A function of the final
  // state may not depend on the pressure, and gets NULL for it.
  bool (*differentiate)(Integrand *integrand, double factor, double *load, double *pressure,
                        Error *error);
} IntegrandMethods;

struct Integrand {
  Pool pool;
  const IntegrandMethods *methods;
  const Flow *flow;
  const Goal *goal;
  Coefficients coefficients;
  double *weight, *target; // fields at the flow's present time, or NULL for one and for zero
};

// Steady functions are sampled here. The goal outlives the integrand.
bool integrand_create(const Flow *flow, const Goal *goal, const Coefficients *coefficients,
                      Integrand **created, Error *error);

void integrand_destroy(Integrand **integrand);

// The methods, with the weight and the target brought up to the flow's time.
bool integrand_measure(Integrand *integrand, double *value, Error *error);
bool integrand_differentiate(Integrand *integrand, double factor, double *load, double *pressure,
                             Error *error);

#endif
