// The table of methods of a checkpointing strategy, which decides what the first sweep keeps and
// reverses the run from that. interface/setup.c chooses one, and interface/sweeps.c calls it.
//
// Each function may fail on one rank alone, by filling in handle->failure: the ranks vote before
// they call the application again. All but `prepare` are collective, and any may be NULL.
#ifndef CKPT_STRATEGY_H
#define CKPT_STRATEGY_H

#include "run/vote.h"

typedef struct Strategy {
  // Before the first step, or the first after a resume.
  bool (*begin)(ckpt_handle *handle);
  // At each state but the last, before the ranks vote: takes memory, looks at transfers.
  bool (*prepare)(ckpt_handle *handle, int64_t state, Vote *vote);
  // After that vote, and before the step.
  bool (*keep)(ckpt_handle *handle, int64_t state, const Vote *vote);
  // At the last state: predicts the replays.
  bool (*turn)(ckpt_handle *handle);
  bool (*reverse)(ckpt_handle *handle);
} Strategy;

extern const Strategy ckpt_strategy_all, ckpt_strategy_offline, ckpt_strategy_online,
    ckpt_strategy_resilient, ckpt_strategy_twolevel;

#endif
