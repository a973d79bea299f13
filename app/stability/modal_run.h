// The output folder and the autosave of the commands `growth`, `eigen` and `resolvent`, around
// their analysis. Each calls these in the order of this file. Everything here is collective, unless
// it says otherwise.
#ifndef NEKADJ_APP_STABILITY_MODAL_RUN_H
#define NEKADJ_APP_STABILITY_MODAL_RUN_H

#include "app/commands/autosave.h"
#include "lib/modes/modal.h"

typedef struct {
  Settings settings; // the job's, with no objective, and writing HDF5
  Job job;
  Modal *modal;
  Run run;
  Autosave autosave;
  int base_datasets;
  double start_seconds;
} ModalRun;

// Not collective. Prepares the settings for an analysis to read. The run must not move.
void modal_run_init(ModalRun *self, const Job *job, Modal *modal);

// Checks that the analysis's workspace fits, and begins the run.
bool modal_run_begin(ModalRun *self, Workspace workspace, Error *error);

// As modal_take_base and modal_linearize, with their figures for the summary.
bool modal_run_take_base(ModalRun *self, bool warns, Error *error);
bool modal_run_linearize(ModalRun *self, bool repeats, Error *error);

// Opens the autosave, once the search has declared its parts.
bool modal_run_open(ModalRun *self, Collector collector, Error *error);

// Not collective. Before results are collected, drops the datasets of the last time, and these keys
// of the summary, which end with NULL.
void modal_run_clear(ModalRun *self, const char *const *keys);

// Collects the results and ends the run, whatever modal_run_begin has returned.
bool modal_run_end(ModalRun *self, bool succeeded, Error *error);

#endif
