// The records that a resume can choose from: those of which any rank's inventory knows, with what
// the ranks have found out about them together. Everything here is collective, unless it says
// otherwise.
#ifndef CKPT_CANDIDATES_H
#define CKPT_CANDIDATES_H

#include "resume/other_ranks.h"

typedef struct {
  Saved saved;
  int64_t steps_taken; // by the first sweep, when it was written; 0 if no rank can tell
  int64_t entries;     // of the tape, that every rank has
  bool is_archived;    // a third level has it for every rank
  bool is_off_disk;    // there is a third level, and no rank has it on the disk tier
  bool is_rejected;    // its files are to go
} Candidate;

typedef struct {
  Candidate *items; // in order of their steps
  int64_t count, capacity;
} CandidateList;

// A zeroed Candidates is empty.
typedef struct {
  CandidateList lists[RECORD_KINDS];
  Failure other_arithmetic; // on this rank: why the run will not have the bits that it had
} Candidates;

// Refuses files of another problem. Otherwise takes on their run's identity and replay checks.
bool ckpt_candidates_find(ckpt_handle *handle, Candidates *candidates);

// Removes the files of those that were rejected, before any rank can write their keys again.
bool ckpt_candidates_remove_rejected(ckpt_handle *handle, const Candidates *candidates);

// Not collective.
void ckpt_candidates_free(Candidates *candidates);

#endif
