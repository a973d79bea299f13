// The run in suspended-run/, which every release must finish. Format version 1 wrote it: the model
// on one rank, suspended in its reverse sweep, with plain snapshots and the other files compressed.
#ifndef CKPT_TESTS_STORED_H
#define CKPT_TESTS_STORED_H

#include "support/model.h"

enum { STORED_FILES = 5 };

typedef struct {
  Path names[STORED_FILES];
  Bytes files[STORED_FILES];
} StoredRun;

void stored_run_load(StoredRun *run);

// Resumes a copy of the run in the folder, in which one file has other contents, and clears up.
void stored_run_resume(const StoredRun *run, int victim, const Bytes *contents, const Path *folder,
                       Model *model);

// Resumes with a file replaced by these bytes, and again after mending their checksums, which takes
// the reader past them. Returns false if damage that the checksums show gave a wrong result.
bool stored_run_survives(const StoredRun *run, int victim, const Bytes *contents,
                         const Path *folder);

#endif
