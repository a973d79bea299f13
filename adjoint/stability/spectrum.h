// Linear global modes, for the command `eigen`: the least stable modes of a linearized run, and of
// its adjoint. About a periodic base they are Floquet's. Everything here is collective.
//
// Arnoldi's method on the run finds them, with no shift given (the time-stepper approach). Where
// the operator can be factored it only has to tell which modes lead, and polish.h does the rest. On
// a large mesh survey.h tries to tell that first.
#ifndef NEKADJ_ADJOINT_STABILITY_SPECTRUM_H
#define NEKADJ_ADJOINT_STABILITY_SPECTRUM_H

#include "adjoint/krylov/ritz.h"
#include "adjoint/stability/eigenmode.h"
#include "adjoint/stability/propagator.h"
#include "adjoint/stability/survey.h"

typedef struct {
  Eigenmode *modes[SIDES]; // the least stable first
  struct {
    int64_t found[SIDES], applications[SIDES];
    int64_t side;          // of the present search; past the last once all is done
    int64_t has_begun;     // that search
    int64_t steps;         // of the run, which may have been lengthened
    int64_t surveys;       // before it
    double goal;           // to which it goes before its modes are polished; zero once they are not
    int64_t polished;      // since it reached that, or the survey ended
    int64_t is_challenged; // a search has run out before it could rule out a less stable mode
  } progress;

  LinearRun *run;
  int64_t given_steps;
  int sides;
  Propagator propagators[SIDES];
  Survey survey;
  Arnoldi arnoldi;
  RitzSearch search;
  ComplexField vector, image;
  Eigenmode rough;
} Spectrum;

// The Krylov vectors that it keeps besides Arnoldi's, and the arrays of all fields besides the
// modes'.
enum { SPECTRUM_VECTORS = 4, SPECTRUM_FIELDS = 2 };

// Declares all that it needs to go on among the parts, in whose pool it lives. It must not move.
// The run repeats.
bool spectrum_init(Spectrum *self, LinearRun *run, KrylovLimits limits, bool with_adjoint,
                   StateParts *parts, Error *error);

// Finds the modes, or goes on from the parts.
bool spectrum_find(Spectrum *self, Error *error);

// Not collective. A mode's factor over the run as it was given.
double complex spectrum_multiplier(const Spectrum *self, const Eigenmode *mode);

#endif
