// The tail of a two-level run of known length: its last steps, about a stride of them, whose
// schedule the first sweep follows. The snapshots on disk take no notice of it, so a tail of any
// length gives the right result. A run and its prediction share these rules.
#ifndef CKPT_TAIL_H
#define CKPT_TAIL_H

#include "schedule/budget.h"

// Starts the schedule on the span as a tail. Where the memory is a hard budget,
// the first sweep's extra tape entry comes out of the schedule's room, which may cost more than the
// tail saves: use the schedule only if it `pays`.
bool ckpt_tail_start(Schedule *schedule, const Budget *budget, Span span, bool *pays,
                     Failure *failure);

#endif
