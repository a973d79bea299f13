// A strategy decides what the first sweep keeps, and reverses the run from that.
//
// Each function may fail on one rank alone, by filling in handle->failure: the sweeps vote before
// they call the application again. Those marked optional may be NULL.
#ifndef CKPT_STRATEGY_H
#define CKPT_STRATEGY_H

#include "vote.h"

typedef struct Strategy {
  // Collective. Before the first step.
  bool (*begin)(ckpt_handle *handle);
  // Optional. At each state but the last, before the ranks vote: takes memory, looks at transfers.
  bool (*prepare)(ckpt_handle *handle, int64_t state, Vote *vote);
  // Collective. After that vote, and before the step. This one must fail on all ranks or none.
  bool (*keep)(ckpt_handle *handle, int64_t state, const Vote *vote);
  // Optional. At the last state: completes the report.
  bool (*turn)(ckpt_handle *handle);
  // Collective.
  bool (*reverse)(ckpt_handle *handle);
  // Optional. Releases what `begin` took, however far it came.
  void (*end)(ckpt_handle *handle);
} Strategy;

extern const Strategy ckpt_strategy_all, ckpt_strategy_offline, ckpt_strategy_twolevel;

#endif
