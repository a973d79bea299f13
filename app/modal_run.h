// What `growth` and `eigen` share: [MODES], the frozen flow, and the output. All is collective.
#ifndef NEKADJ_APP_MODAL_RUN_H
#define NEKADJ_APP_MODAL_RUN_H

#include "adjoint/frozen.h"
#include "adjoint/krylov.h"
#include "app/run.h"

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

// Finds the modes, and adds them to the results.
typedef bool (*ModalSearch)(ModalRun *modal, Error *error);

// The whole command. By default, the basis has `spare` vectors more than the least.
bool modal_run(const Job *job, int spare, ModalSearch search, Error *error);

// Before a search, and after it.
void modal_run_announce(ModalRun *modal, const char *name);
void modal_run_conclude(ModalRun *modal);

// Adds the field /modes/FAMILYn/PART, for the mode at this index. The values outlive the run.
bool modal_run_add_field(ModalRun *modal, const char *family, int index, const char *part,
                         const double *values, Error *error);

#endif
