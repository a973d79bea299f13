// The files that a run writes in its folder, and how app/resume/folder.h finds, moves and removes
// them. They are known by their names, and those in Nek5000's format by their signatures; no other
// file is touched. Nothing here is collective.
#ifndef NEKADJ_APP_RESULTS_RESULTS_H
#define NEKADJ_APP_RESULTS_RESULTS_H

#include <stdint.h>

#include "base/log.h"

#define RESULTS_RECORD "run.json"      // written first
#define RESULTS_SUMMARY "summary.json" // written last
#define RESULTS_FRAME "fields%05d"     // the stem of the fields along the way, from 1

// Fails, and names it, if the folder has a file with one of the names. The folder may be missing.
bool results_absent(const char *folder, Error *error);

// Fails likewise if someone else's Nek5000 files there have the stem.
bool results_stem_is_free(const char *folder, const char *stem, Error *error);

// Tells whether a path leads to one of the folder's results.
bool results_include(const char *folder, const char *path);

// These two remove only the summary, and only the fields along the way.
bool results_remove_summary(const char *folder, Error *error);
bool results_remove_frames(const char *folder, Error *error);

// Removes all the results. The summary goes first, so that it never describes a partial set, and
// the record goes last.
bool results_remove(const char *folder, Error *error);

// Moves all the results to another folder, the record first and the summary last.
bool results_move(const char *from, const char *to, Error *error);

typedef struct {
  int number; // 0: there is none
  int64_t step;
} FrameMark;

// Removes the fields along the way that are later than the step, and gives the last one left. A
// damaged one goes with a warning, and keeps its number unless it must have been later. `interval`
// is the steps between two, or zero if that varies.
bool results_trim_frames(const char *folder, int64_t step, int64_t interval, Log *log,
                         FrameMark *last, Error *error);

#endif
