// The harmonic forces that a frozen flow amplifies most, for the command `resolvent`. At an angular
// frequency w, a force f exp(i w t) has the response u exp(i w t), where u = R f and
// R = (i w B - J)^-1 B. The gain is R's largest singular value in L2, which Lanczos's method finds
// from R* R. Everything here is collective.
#ifndef NEKADJ_ADJOINT_STABILITY_RESOLVENT_H
#define NEKADJ_ADJOINT_STABILITY_RESOLVENT_H

#include "adjoint/krylov/packing.h"
#include "adjoint/krylov/ritz.h"
#include "adjoint/newton/shifted.h"
#include "adjoint/stability/base_flow.h"

typedef struct {
  double gain, residual;
  ComplexField forcing, response; // the first has unit norm, and its largest real part
} ResolventMode;

typedef struct {
  int count;
  const double *frequencies;
  KrylovLimits limits; // of which the count is 1
  MarchSizes march;
  const Watch *watch;
} ResolventPlan;

typedef struct {
  ResolventMode *modes; // [frequency]
  struct {
    int64_t converged, found; // the latter may have one more, which has not
    int64_t has_begun, applications;
    int64_t is_halfway; // through R* R, with the response at hand
  } progress;

  const BaseFlow *base;
  ResolventPlan plan;
  ShiftedSolver *solver;
  Arnoldi arnoldi;
  RitzSearch search;
  char name[48];
  PackedField force;
  ComplexField response;
  double *vector;
} Resolvent;

// The complex arrays of all fields that it keeps, besides Arnoldi's, its solver's and the modes'.
enum { RESOLVENT_FIELDS = 3 };

// Declares all that it needs to go on among the parts, in whose pool it lives. It must not move.
// Call resolvent_free whatever this returns.
bool resolvent_init(Resolvent *self, const BaseFlow *base, ResolventPlan plan, StateParts *parts,
                    Error *error);

void resolvent_free(Resolvent *self);

// Finds the modes, or goes on from the parts.
bool resolvent_find(Resolvent *self, Error *error);

#endif
