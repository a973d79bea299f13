// One mode of the linearized flow, or of its adjoint, as the search for them gives it.
#ifndef NEKADJ_ADJOINT_STABILITY_EIGENMODE_H
#define NEKADJ_ADJOINT_STABILITY_EIGENMODE_H

#include "sem/linear/complex_field.h"

// It varies as exp(eigenvalue t); an adjoint one does so backward in time.
typedef struct {
  double complex eigenvalue; // of a conjugate pair, the one with a positive frequency
  double residual;
  // Divergence-free fields that have unit norm together. They are orthogonal, and the first is the
  // larger.
  ComplexField field;
} Eigenmode;

// Collective. Gives a mode that form.
static inline void eigenmode_normalize(const Space *space, Eigenmode *mode) {
  if (cimag(mode->eigenvalue) < 0) {
    mode->eigenvalue = conj(mode->eigenvalue);
    complex_field_conjugate(space->field_size, mode->field);
  }
  complex_field_normalize(space, mode->field);
}

#endif
