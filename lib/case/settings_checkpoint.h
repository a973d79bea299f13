// [CHECKPOINT] on its own, for those who have no whole case. Nothing here is collective.
#ifndef NEKADJ_LIB_CASE_SETTINGS_CHECKPOINT_H
#define NEKADJ_LIB_CASE_SETTINGS_CHECKPOINT_H

#include <nekadj/checkpoint.h>

#include "io/case/case_file.h"

// The options point into the file. Their directory is NULL unless it names one.
bool checkpoint_read(CaseFile *file, ckpt_options *options, Error *error);

// As a case spells them.
const char *checkpoint_strategy_name(ckpt_strategy strategy);
const char *checkpoint_schedule_name(ckpt_schedule schedule);

bool checkpoint_reaches_disk(ckpt_strategy strategy);
bool checkpoint_needs_step_count(ckpt_strategy strategy);

#endif
