// What moves the eigenvalue of a frozen flow's mode, from the direct mode v and the adjoint one a,
// scaled so that the integral of a . v is 1. The command `eigen` calls it. Everything here is
// collective.
//
// - The wavemaker |a| |v| of Giannetti and Luchini bounds the effect of a local feedback.
// - The gradient by the base flow U is that of a' J(U) v, as Marquet, Sipp and Jacquin have it.
// - A steady force moves U by a steady solve, so one adjoint solve turns that into its gradient.
#ifndef NEKADJ_ADJOINT_STABILITY_MODE_SENSITIVITY_H
#define NEKADJ_ADJOINT_STABILITY_MODE_SENSITIVITY_H

#include "adjoint/newton/shifted.h"
#include "adjoint/stability/spectrum.h"

// How far a mode has come: it lacks an adjoint mode of its eigenvalue; it has the first two fields,
// since the base has no steady response to a force; or it has all.
typedef enum { SENSITIVITY_UNPAIRED, SENSITIVITY_BY_BASE, SENSITIVITY_BY_FORCE } SensitivityKind;

// The gradients are in L2, and have all fields of the base. A scalar's is by its source.
typedef struct {
  SensitivityKind kind;
  double *wavemaker; // [node]
  ComplexField by_base, by_force;
} ModeSensitivity;

typedef struct {
  int64_t found; // so far
  ModeSensitivity *modes;

  const Spectrum *spectrum;
  Flow flow;             // the base's, with no subcycling
  ShiftedSolver *solver; // NULL with an explicit filter, which the steady equations lack
  bool is_prepared;
  ComplexField load;
  double *scratch[2];
} ModeSensitivities;

// The arrays of all fields that it keeps besides its solver's, and those for each mode.
enum { SENSITIVITY_FIELDS = 4, SENSITIVITY_MODE_FIELDS = 5 };

// Declares all that it needs to go on among the parts, in whose pool it lives. It must not move.
// Call mode_sensitivities_free whatever this returns.
bool mode_sensitivities_init(ModeSensitivities *self, const Spectrum *spectrum, MarchSizes march,
                             StateParts *parts, Error *error);

void mode_sensitivities_free(ModeSensitivities *self);

// Finds them for a finished spectrum with both sides, or goes on from the parts.
bool mode_sensitivities_find(ModeSensitivities *self, Error *error);

#endif
