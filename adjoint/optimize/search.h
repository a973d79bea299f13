// The search for the best controls, which `optimize` runs. It joins a gradient to L-BFGS, or with
// bounds or constraints to the method of feasible.h, in the terms of design_variables.h.
// Everything here is collective, unless it says otherwise.
#ifndef NEKADJ_ADJOINT_OPTIMIZE_SEARCH_H
#define NEKADJ_ADJOINT_OPTIMIZE_SEARCH_H

#include "adjoint/gradient/gradient.h"
#include "adjoint/optimize/design_variables.h"
#include "adjoint/optimize/feasible.h"

typedef struct {
  Pool pool;
  Gradient *gradient;
  Formulation formulation;
  double sign; // the optimizer minimizes this times the objective
  DesignVariables variables;
  bool limited; // by bounds or constraints; if not, only the method's `lbfgs` is in use
  Feasible method;
  Lbfgs *lbfgs;  // the method's
  Error setback; // why the last point without a value had none, if this iteration met one

  // The design has this point; and the sweep is ready to be reversed for it.
  double *applied;
  bool is_applied, is_swept;

  // The terms of each run since search_terms was last called: [run][term].
  double *terms;
  int64_t term_count, term_capacity;

  // Of the latest run that had a value.
  double duration; // NAN before the first
  double *sizes;   // [field]: by design_field_size

  // The runs differ in length, and the objective feels it. The gradient, which is that of the steps
  // that were taken, does not.
  bool duration_varies;
} Search;

// Not collective. The arrays of a change's size that a search fills.
int search_changes(const Formulation *formulation);

// The gradient, and what the formulation points at, outlive the search. It goes on with
// search_start, or by loading its state.
bool search_create(Gradient *gradient, Formulation formulation, Search **created, Error *error);

void search_destroy(Search **search);

// Not collective. Declares all that one iteration hands to the next. Check the parts' pool after.
void search_declare_state(const Search *search, StateParts *parts);

// Starts from the case's controls, or the nearest that keep to the limits. `guess` is the first
// change to the initial field, or NULL. Fails if they give no gradient, or a constraint cannot be
// met.
bool search_start(Search *search, const double *guess, Error *error);

// Moves to better controls, or stalls.
bool search_iterate(Search *search, Error *error);

// Not collective. After one of those two has moved, gives the terms at the best controls.
const double *search_terms(Search *search);

// Gives the design the best controls so far.
bool search_apply_best(Search *search, Error *error);

// Makes the steady flow at the best controls the start of the next iteration's, which so depend on
// nothing that is not saved. Does nothing for an unsteady flow.
bool search_keep_warm_start(Search *search, Error *error);

// The norm of the gradient at the best controls, less what the limits forbid; and that of the
// scaled one, over its first.
double search_gradient_norm(const Search *search);
double search_reduction(const Search *search);

#endif
