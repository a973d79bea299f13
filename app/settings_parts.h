// The steps of settings_read, in their order. None is collective.
#ifndef NEKADJ_APP_SETTINGS_PARTS_H
#define NEKADJ_APP_SETTINGS_PARTS_H

#include "app/settings.h"
#include "io/case_value.h"

// [GENERAL]: the step, when to stop, and when to write.
bool settings_read_stepping(Settings *settings, Error *error);

// [MESH] and [BOUNDARY]. Needs the order.
bool settings_read_box(Settings *settings, Error *error);

// [OBJECTIVE] and [ADJOINT].
bool settings_read_gradient(Settings *settings, Error *error);

// [CHECKPOINT] and the wall time. Needs the stepping and the objective.
bool settings_read_checkpoint(Settings *settings, Error *error);

#endif
