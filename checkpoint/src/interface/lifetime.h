// How a handle, its calls and its runs begin and end. Nothing here is collective.
#ifndef CKPT_LIFETIME_H
#define CKPT_LIFETIME_H

#include "run/strides.h"

// Every collective call starts with this.
void ckpt_begin_call(ckpt_handle *handle);

// Releases what the present run holds, and the files of one without a name. Keeps its report.
void ckpt_end_run(ckpt_handle *handle, Ending ending);

#endif
