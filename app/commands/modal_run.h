// What the commands `growth` and `eigen` share: the section [MODES], the frozen base flow about
// which they linearize, and their output. Everything here is collective.
#ifndef NEKADJ_APP_COMMANDS_MODAL_RUN_H
#define NEKADJ_APP_COMMANDS_MODAL_RUN_H

#include "adjoint/stability/frozen.h"
#include "adjoint/stability/krylov.h"
#include "app/commands/run.h"

enum { MAX_MODES = 64 };

typedef struct {
  const Job *job; // its settings have no objective, and write HDF5
  Run run;
  Frozen frozen;
  int64_t steps; // of each linearized run
  KrylovOptions options;

  Progress progress;
  int64_t applications; // in the present search
} ModalRun;

typedef struct {
  // Finds the modes, and adds them to the results.
  bool (*search)(ModalRun *modal, Error *error);
  int spare_vectors; // by default, the basis has so many more than the least
  bool whole_states; // a vector is one; if not, a velocity
  int mode_fields;   // that the results have for each mode
} ModalCommand;

// Carries out either command, from the job's settings to its results.
bool modal_run(const Job *job, ModalCommand command, Error *error);

// Starts to show the progress of a search, and to count its applications of the operator.
void modal_run_announce(ModalRun *modal, const char *name);

// Ends that, and adds the count to the summary.
void modal_run_conclude(ModalRun *modal);

// Adds the field /modes/FAMILYn/PART, for the mode at this index, and PART_NAME for each scalar.
// The values outlive the run.
bool modal_run_add_field(ModalRun *modal, const char *family, int index, const char *part,
                         const double *values, Error *error);

#endif
