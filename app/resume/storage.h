// A run's checkpoints on disk.
#ifndef NEKADJ_APP_RESUME_STORAGE_H
#define NEKADJ_APP_RESUME_STORAGE_H

#include "app/resume/folder.h"

// About the size of fields.h5.
double storage_result_bytes(const Mesh *mesh);

// Collective. The case's options, completed. `disk_tier` serves if the case names none, and
// outlives them.
ckpt_options storage_options(const Job *job, const Mesh *mesh, const char *disk_tier);

// Collective. Removes a run's checkpoints. If that fails, it is only worth a warning.
void storage_discard(const Folder *folder, const Storage *storage, Log *log);

#endif
