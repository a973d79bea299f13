// The tables that the recorder writes as a run goes: history.csv, adjoint.csv and schedule.csv.
// Nothing here is collective: only rank 0 has the files, and on other ranks every function does
// nothing.
#ifndef NEKADJ_APP_OUTPUT_TABLES_H
#define NEKADJ_APP_OUTPUT_TABLES_H

#include "app/resume/folder.h"
#include "io/tables/table.h"
#include "lib/output/instruments.h"
#include "lib/output/warnings.h"

typedef struct {
  const Folder *folder;
  const Instruments *instruments; // read by the caller, for the history
  Log *log;
  Table *history, *adjoint, *schedule;

  // Where they ended, in a resumed run.
  int64_t earlier_state, earlier_reversal;
  double earlier_seconds;
} Tables;

// Opens the tables, which a resumed run finds as they were left. Call tables_close whatever it
// returns.
bool tables_open(Tables *tables, const Folder *folder, const Instruments *instruments,
                 bool with_gradient, Log *log, Error *error);

// These two drop the rows that a sweep will write again when it resumes at `state`. The warnings
// get to see the adjoint's rows that stay.
bool tables_cut_history(Tables *tables, int64_t state, Error *error);
bool tables_cut_adjoint(Tables *tables, int64_t state, int64_t steps, Warnings *warnings,
                        Error *error);

// Warns that a resume has found so many rows of a table missing, if that is more than none.
void tables_warn_of_lost_rows(Log *log, const char *name, int64_t rows);

// These three add a row to history.csv, to adjoint.csv and to schedule.csv.
void tables_add_state(const Tables *tables, const Sweep *sweep);
void tables_add_reversal(const Tables *tables, const Clock *clock, double norm);
void tables_add_event(const Tables *tables, const ckpt_event *event);

// Makes the rows so far outlive a crash.
void tables_sync(const Tables *tables);

// Closes the tables. Fails if a row could not be written.
bool tables_close(Tables *tables, Error *error);

#endif
