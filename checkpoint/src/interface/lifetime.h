// The start of each public call and the end of each run, which ckpt_probe and the sweeps share.
// Nothing here is collective.
#ifndef CKPT_LIFETIME_H
#define CKPT_LIFETIME_H

#include "levels/levels.h"

// Clears the failure of the call before, but not that of a refused region. Every collective call
// starts with this.
void ckpt_begin_call(ckpt_handle *handle);

// Releases what the present run holds, and the files of one without a name. Keeps its report.
void ckpt_end_run(ckpt_handle *handle, Ending ending);

#endif
