// What the commands `growth`, `eigen` and `resolvent` share: the section [MODES], the base flow
// about which they linearize, their ledger and their output. Each calls these in the order of this
// file. Everything here is collective, unless it says otherwise.
#ifndef NEKADJ_APP_STABILITY_MODAL_RUN_H
#define NEKADJ_APP_STABILITY_MODAL_RUN_H

#include "adjoint/krylov/ritz.h"
#include "adjoint/stability/linear_run.h"
#include "app/commands/ledger.h"
#include "lib/case/footprint.h"

typedef struct {
  Settings settings; // the job's, with no objective, and writing HDF5
  Job job;
  KrylovLimits limits;
  bool evolving;
  double spanwise;

  Run run;
  Ledger ledger;
  Watch watch;
  StateParts parts; // that the command's search declares
  BaseFlow base;
  LinearRun linear;
  int base_datasets;
  double start_seconds;
} ModalRun;

// Not collective. Refuses a case whose run has no known number of fixed steps.
bool modal_run_require_steps(const Job *job, Error *error);

// Not collective. Reads the keys that all three take. By default the basis has `spare` vectors more
// than the least. The run must not move.
bool modal_run_read(ModalRun *modal, const Job *job, int spare, Error *error);

// Checks that the command's workspace fits, and begins the run.
bool modal_run_begin(ModalRun *modal, Workspace workspace, Error *error);

// Sets the base flow up, and reports how far it is from steady, or from periodic if it evolves.
// That is worth a warning if the command's results rest on it.
bool modal_run_take_base(ModalRun *modal, bool warns, Error *error);

// Sets the linearized run up.
bool modal_run_linearize(ModalRun *modal, bool repeats, Error *error);

// Opens the ledger, once the search has declared its parts.
bool modal_run_open(ModalRun *modal, Results results, Error *error);

// For collecting results; not collective. The first drops the datasets of the last time, and these
// keys of the summary, which end with NULL. The others add the field /modes/FAMILYn/PART, for the
// mode at this index, and PART_NAME for each scalar; or its parts `real` and `imaginary`. The
// values are a disturbance's if `disturbs`, and otherwise like the base's. They outlive the run.
void modal_run_clear(ModalRun *modal, const char *const *keys);
void modal_run_add_field(ModalRun *modal, const char *family, int index, const char *part,
                         bool disturbs, const double *values);
void modal_run_add_complex(ModalRun *modal, const char *family, int index, bool disturbs,
                           ComplexField field);

// Collects the results and ends the run, whatever modal_run_begin has returned.
bool modal_run_end(ModalRun *modal, bool succeeded, Error *error);

#endif
