// The frames of a run: the fields that `writeInterval` asks for along the way, and the final ones.
// The recorder shows it each step. Everything here is collective.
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

// Refuses a folder in which the fields would overwrite someone else's files. Call it before any
// work.
bool frames_have_room(const Folder *folder, const Settings *settings, Error *error);

// Removes the frames after the step at which a sweep resumes, and numbers on from those that stay.
bool frames_cut(Frames *frames, int64_t step, Error *error);

// Writes the flow's state after a step, if a frame is due.
bool frames_see(Frames *frames, const Sweep *sweep, Error *error);

// Writes the results' fields, which include /final/velocity and /final/pressure.
bool frames_write_final(const Frames *frames, const Space *space, const Clock *clock,
                        int dataset_count, const Dataset *datasets, Error *error);

// Writes the file that opens those along the way as a series, if there are any.
bool frames_finish(const Frames *frames, Error *error);

#endif
