// The fields that are written along the way. Everything here is collective.
#ifndef NEKADJ_APP_FRAMES_H
#define NEKADJ_APP_FRAMES_H

#include "app/folder.h"

typedef struct {
  const Folder *folder;
  const Settings *settings;
  int last; // the number of the latest
} Frames;

// For a sweep that takes up at this step: keeps the frames up to it, and numbers on from them.
bool frames_cut(Frames *frames, int64_t step, Error *error);

// After a step: writes the flow's state, if it is due.
bool frames_see(Frames *frames, const Flow *flow, Error *error);

// Writes the file that opens them as a series, if there are any.
bool frames_finish(const Frames *frames, Error *error);

#endif
