// The section [CHECKPOINT] on its own, for callers such as `plan` that need not have a whole case.
// Nothing here is collective.
#ifndef NEKADJ_LIB_CASE_SETTINGS_CHECKPOINT_H
#define NEKADJ_LIB_CASE_SETTINGS_CHECKPOINT_H

#include <nekadj/checkpoint.h>

#include "io/case/case_file.h"

// Reads the section into the checkpoint library's options. The options point into the file. Their
// directory is NULL unless it names one.
bool checkpoint_read(CaseFile *file, ckpt_options *options, Error *error);

// These return the keywords by which a case makes its choices.
const char *checkpoint_strategy_name(ckpt_strategy strategy);
const char *checkpoint_tape_name(ckpt_tape tape);
const char *checkpoint_precision_name(ckpt_precision precision);

// Tells whether the strategy writes checkpoints to disk.
bool checkpoint_reaches_disk(ckpt_strategy strategy);

// Tells whether the strategy must know the number of steps in advance.
bool checkpoint_needs_step_count(ckpt_strategy strategy);

#endif
