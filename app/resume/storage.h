// A run's checkpoints on disk, as the commands see them: where they go, how much room they leave
// for the results, and their removal.
#ifndef NEKADJ_APP_RESUME_STORAGE_H
#define NEKADJ_APP_RESUME_STORAGE_H

#include "app/resume/folder.h"

// Estimates the size of fields.h5.
double storage_result_bytes(const Settings *settings, const Mesh *mesh);

// Estimates the room that checkpoints must leave for a run's tables, frames and results.
double storage_output_bytes(const Settings *settings, const Mesh *mesh);

// Completes the case's checkpoint options with a directory and the room to leave free. `disk_tier`
// serves if the case names no directory, and must outlive the options. Collective.
ckpt_options storage_options(const Job *job, const Mesh *mesh, const char *disk_tier);

// Returns where a run's second gradient has its checkpoints: beside the first's, under another
// name. Not collective.
Storage storage_of_second(const Storage *storage);

// Removes a run's checkpoints, those of a second gradient too. If that fails, it is only worth a
// warning. Collective.
void storage_discard(const Folder *folder, const Storage *storage, Log *log);

#endif
