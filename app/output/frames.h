// The fields that are written along the way, and at the end. Everything here is collective.
#ifndef NEKADJ_APP_OUTPUT_FRAMES_H
#define NEKADJ_APP_OUTPUT_FRAMES_H

#include "app/results/fields.h"
#include "app/results/results.h"
#include "app/resume/folder.h"

typedef struct {
  const Folder *folder;
  const Settings *settings;
  FrameMark last;
  double written_at; // clock_seconds() after the last frame, or when this process began its sweep
} Frames;

// Before any work. Refuses a folder in which the fields would overwrite someone else's files.
bool frames_have_room(const Folder *folder, const OutputRule *output, Error *error);

// For a sweep that takes up at this step: keeps the frames up to it, and numbers on from them.
bool frames_cut(Frames *frames, int64_t step, Error *error);

// After a step: writes the flow's state, if it is due.
bool frames_see(Frames *frames, const Flow *flow, Error *error);

// Writes the results' fields, which include /final/velocity and /final/pressure.
bool frames_write_final(const Frames *frames, const Space *space, const Clock *clock,
                        int dataset_count, const Dataset *datasets, Error *error);

// Writes the file that opens those along the way as a series, if there are any.
bool frames_finish(const Frames *frames, Error *error);

#endif
