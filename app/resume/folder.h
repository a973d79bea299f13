// The output folder of a run: who may write in it, what an earlier run left there, and whether that
// is resumed, kept or replaced. Rank 0 writes its text files.
// docs/reference/resuming.md has the rules. Everything here is collective, unless it says
// otherwise.
#ifndef NEKADJ_APP_RESUME_FOLDER_H
#define NEKADJ_APP_RESUME_FOLDER_H

#include "app/identity/identity.h"
#include "app/job.h"
#include "app/resume/lock.h"
#include "app/resume/record.h"

typedef enum {
  START_ANEW,
  START_RESUMED,        // the earlier run goes on
  START_SEARCH_RESUMED, // the earlier search goes on, with sweeps that start anew
  START_DONE,           // the earlier run is this one, and has finished
} Start;

// What rank 0 finds, and tells the other ranks.
typedef struct {
  Start start;
  bool pending;    // the folder has a finished result, so this run writes beside it
  bool extends;    // that result is this search, which now has wider limits
  Storage earlier; // of the folder's latest run
  Storage storage; // of this one
} Findings;

typedef struct {
  MPI_Comm comm;
  bool is_writer; // of the text files: rank 0
  const char *root;
  Log *log;
  Lock lock;
  const Identity *identity;
  json_t *earlier_identity; // of the run that goes on; only rank 0 has it
  bool resumable;           // this run
  Findings found;
  Path path; // where this run writes
} Folder;

// Makes and locks the folder, and decides how the run starts, or refuses it. No earlier run is
// harmed. The job and the identity outlive the folder. Call folder_close whatever it returns.
bool folder_open(Folder *folder, const Job *job, const Identity *identity, Error *error);

// Clears out what this run replaces, and records the run and its case.
bool folder_begin(const Folder *folder, const CaseFile *file, Error *error);

// Shelves or removes a search's state, and puts a pending result in the place of the old one. Call
// it once the summary says "done".
bool folder_publish(const Folder *folder, Error *error);

// Lets the next run have the folder without --fresh after a failure, as far as it can. Not
// collective.
void folder_abandon(const Folder *folder);

// Removes every trace of this run after a failure, as far as it can. Not collective.
void folder_withdraw(const Folder *folder);

// Unlocks the folder. A zeroed one is closed already. Not collective.
void folder_close(Folder *folder);

// These two return the path of one of the run's files, and of the disk tier of some checkpoints.
// Not collective.
Path folder_file(const Folder *folder, const char *name);
Path folder_disk_tier(const Folder *folder, const Storage *storage);

// Returns where an output folder has its latest run, if it has any. Not collective.
Path folder_latest(const char *root);

#endif
