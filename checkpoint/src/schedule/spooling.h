// When the first sweep starts to send a stride's tape entries to the disk. A run and its prediction
// share these rules.
//
// The entries worth writing are a stride's last, since its replay then ends before them. They wait
// in a ring of slots in the schedule's memory, where each must be written before the sweep comes
// round again. The reverse sweep mirrors that, so what is written in time is read in time.
#ifndef CKPT_SPOOLING_H
#define CKPT_SPOOLING_H

#include <stdbool.h>
#include <stdint.h>

// Times are in steps of the first sweep.
typedef struct {
  int64_t slots;
  double entry_time; // to write one entry
  double backlog;    // until the disk has written what it has been given
} Spooling;

// Returns how long the slowest of so many entries would wait, if each step from now on gave one.
static inline double ckpt_spooling_lag(Spooling spooling, int64_t entries) {
  const double excess = spooling.entry_time > 1 ? spooling.entry_time - 1 : 0;
  return spooling.backlog + spooling.entry_time + (double)(entries - 1) * excess;
}

// Tells whether to start on them. The margin is for a disk or a step whose speed wavers.
static inline bool ckpt_spooling_starts(Spooling spooling, int64_t entries) {
  const double margin = 1.25;
  spooling.entry_time *= margin;
  spooling.backlog *= margin;
  return entries > 0 && ckpt_spooling_lag(spooling, entries) <= (double)(spooling.slots - 1);
}

// Tells whether to drop what has been written, with so many still to come. Until a fresh start
// would take all of those, there is no harm in hoping that the disk catches up.
static inline bool ckpt_spooling_gives_up(Spooling spooling, int64_t entries) {
  return ckpt_spooling_lag(spooling, entries) > (double)spooling.slots &&
         ckpt_spooling_starts((Spooling){spooling.slots, spooling.entry_time, 0}, entries);
}

#endif
