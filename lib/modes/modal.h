// What the analyses of growth, eigenmodes and the resolvent share: the section [MODES], the base
// flow about which they linearize, and the names of their fields. The program and the library call
// these in the order of this file. Everything here is collective, unless it says otherwise.
#ifndef NEKADJ_LIB_MODES_MODAL_H
#define NEKADJ_LIB_MODES_MODAL_H

#include "adjoint/krylov/ritz.h"
#include "adjoint/stability/linear_run.h"
#include "lib/case/footprint.h"
#include "lib/output/datasets.h"

typedef struct {
  const Settings *settings;
  Log *log;
  KrylovLimits limits;
  bool evolving;
  double spanwise;

  // The caller sets these two before it takes the base.
  Watch watch;
  StateParts parts; // that the search declares

  Sweep *sweep;
  BaseFlow base;
  double residual; // how far the base is from steady, or from periodic if it evolves
  LinearRun linear;
  double horizon; // the time that this spans
} Modal;

// Not collective. Refuses, for the named analysis, a run that has no known number of fixed steps.
bool modal_require_steps(const Settings *settings, const char *analysis, Error *error);

// Not collective. Reads the keys that all three take. By default the basis has `spare` vectors more
// than the least. The analysis must not move. Call modal_free whatever this returns.
bool modal_read(Modal *modal, const Settings *settings, Log *log, int spare, Error *error);

// Checks that an analysis's workspace fits.
bool modal_check_footprint(const Modal *modal, MPI_Comm comm, Workspace workspace, Error *error);

// Sets the base flow up from values of all fields, to which a sweep of the flow has been reset, and
// tightens the flow's solves. The residual is worth a warning if the results rest on it.
bool modal_take_base(Modal *modal, Flow *flow, Sweep *sweep, const double *values, bool warns,
                     Error *error);

// Sets the linearized run up. Only an evolving base needs the checkpoints.
bool modal_linearize(Modal *modal, bool repeats, ckpt_options checkpoints, Error *error);

// Not collective. These add the field /modes/FAMILYn/PART, for the mode at this index, and
// PART_NAME for each scalar; or its parts `real` and `imaginary`. The values are a disturbance's if
// `disturbs`, and otherwise like the base's. They outlive the list.
void modal_add_field(const Modal *modal, Datasets *list, const char *family, int index,
                     const char *part, bool disturbs, const double *values);
void modal_add_complex(const Modal *modal, Datasets *list, const char *family, int index,
                       bool disturbs, ComplexField field);

void modal_free(Modal *modal);

#endif
