// The search for the best controls, which `optimize` runs: it joins L-BFGS to a gradient.
// Everything here is collective.
//
// A point of the search is a change, as in adjoint/controls/design.h. Two parts are mapped, to
// spare the optimizer their constraints: on a sphere, the initial field's gives only the direction
// of its change; and a positive number's, v, multiplies its value V by exp(v / V).
#ifndef NEKADJ_ADJOINT_OPTIMIZE_SEARCH_H
#define NEKADJ_ADJOINT_OPTIMIZE_SEARCH_H

#include "adjoint/gradient/gradient.h"
#include "adjoint/optimize/lbfgs.h"

// The arrays of a change's size that a search fills: the optimizer's, its own and the design's.
enum { SEARCH_CHANGES = LBFGS_POINTS + 2 };

typedef struct {
  bool maximize;
  double initial_energy; // of the change to the initial field; zero leaves it free
} Aim;

typedef struct {
  Pool pool;
  Gradient *gradient;
  double sign;   // the optimizer minimizes this times the objective
  int sphere;    // the control that is on one, or -1
  double radius; // of that
  Lbfgs lbfgs;
  double *change; // scratch
  Error setback;  // why the last point without a value had none

  // Of the latest run that had a value.
  double duration; // NAN before the first
  double *sizes;   // [field]: by design_field_size

  // The runs differ in length, and the objective feels it. The gradient, which is that of the steps
  // that were taken, does not.
  bool duration_varies;
} Search;

// The gradient outlives the search, which goes on with search_start or by loading lbfgs.state.
bool search_create(Gradient *gradient, Aim aim, Search **created, Error *error);

void search_destroy(Search **search);

// Starts from the case's controls. Fails if they give no gradient.
bool search_start(Search *search, Error *error);

// Gives the design the best controls so far.
bool search_apply_best(Search *search, Error *error);

// Of the gradient at the best controls, less what the constraints forbid.
double search_gradient_norm(const Search *search);

#endif
