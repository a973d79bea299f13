#include "app/output/frames.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "io/fields/xdmf.h"
#include "lib/output/datasets.h"

// The user may have taken frames away, to make room.
static bool write_series(const Frames *frames, Error *error) {
  Pool pool = {0};
  const char **stems = pool_take(&pool, frames->last.number, sizeof *stems);
  int count = 0;
  for (int frame = 1; stems && frame <= frames->last.number; frame++) {
    const char *name = pool_format(&pool, RESULTS_FRAME ".h5", frame);
    if (name && access(folder_file(frames->folder, name).text, F_OK) == 0)
      stems[count++] = pool_format(&pool, RESULTS_FRAME, frame);
  }
  const bool written =
      pool_check(&pool, error) &&
      (count == 0 || xdmf_write_series(frames->folder->path.text, "series", count, stems, error));
  pool_free(&pool);
  return written;
}

// A step that ends on a multiple of the interval reaches it, whichever way it was rounded.
static double intervals_passed(const Settings *settings, double time, double last_step) {
  const double since = time - settings->stepping.start_time + 1e-6 * last_step;
  return floor(fmax(0, since) / settings->write.every_time);
}

// The ranks' clocks differ, and they must all write or none.
static bool wall_clock_is_due(const Frames *frames) {
  return parallel_max(frames->folder->comm, clock_seconds() - frames->written_at) >=
         frames->settings->write.every_seconds;
}

static bool frame_is_due(const Frames *frames, const Clock *clock) {
  const Settings *settings = frames->settings;
  const WriteRule rule = settings->write;
  if (rule.every_seconds > 0) return wall_clock_is_due(frames);
  if (rule.every_time == 0) return rule.every_steps > 0 && clock->step % rule.every_steps == 0;
  return intervals_passed(settings, clock->time, clock->dt[1]) >
         intervals_passed(settings, clock->time - clock->dt[1], clock->dt[2]);
}

// A pending run's files end up in the root.
bool frames_have_room(const Folder *folder, const Settings *settings, Error *error) {
  const bool room =
      !folder->is_writer ||
      (fields_have_room(settings, folder->root, error) &&
       (!folder->found.pending || fields_have_room(settings, folder->path.text, error)));
  return error_agree(folder->comm, room, error);
}

static bool write_frame(Frames *frames, const Sweep *sweep, Error *error) {
  const FlowState *state = &sweep->state;
  Pool pool = {0};
  Datasets datasets = {.pool = &pool};
  datasets_add_solution(&datasets, &frames->settings->output, sweep->flow, &state->parts);
  char stem[32];
  const FrameMark next = {frames->last.number + 1, state->clock.step};
  snprintf(stem, sizeof stem, RESULTS_FRAME, next.number);
  const Frame frame = {frames->folder->path.text,
                       stem,
                       next.number,
                       state->clock.time,
                       next.step,
                       datasets.count,
                       datasets.items,
                       frames->settings->stepping.start_time};
  const bool written = pool_agree(&pool, frames->folder->comm, error) &&
                       fields_write(&frames->settings->output, sweep->flow->space, &frame, error);
  pool_free(&pool);
  if (!written) return false;
  frames->last = next;
  frames->written_at = clock_seconds();
  return true;
}

bool frames_cut(Frames *frames, int64_t step, Error *error) {
  const Folder *folder = frames->folder;
  const bool cut = !folder->is_writer ||
                   results_trim_frames(folder->path.text, step, frames->settings->write.every_steps,
                                       folder->log, &frames->last, error);
  MPI_Bcast(&frames->last, (int)sizeof frames->last, MPI_BYTE, 0, folder->comm);
  return error_agree(folder->comm, cut, error);
}

bool frames_see(Frames *frames, const Sweep *sweep, Error *error) {
  return !frame_is_due(frames, &sweep->state.clock) || write_frame(frames, sweep, error);
}

// In Nek5000's format the final state ends the series, and may be there already.
bool frames_write_final(const Frames *frames, const Space *space, const Clock *clock,
                        int dataset_count, const Dataset *datasets, Error *error) {
  const FrameMark last = frames->last;
  const int number = last.number > 0 && last.step == clock->step ? last.number : last.number + 1;
  const Frame frame = {frames->folder->path.text,
                       "fields",
                       number,
                       clock->time,
                       clock->step,
                       dataset_count,
                       datasets,
                       frames->settings->stepping.start_time};
  if (frames_have_room(frames->folder, frames->settings, error))
    return fields_write(&frames->settings->output, space, &frame, error);
  error->kind = ERROR_RUN; // the files came during the run, which can be resumed
  return false;
}

bool frames_finish(const Frames *frames, Error *error) {
  const Folder *folder = frames->folder;
  return error_agree(folder->comm,
                     !folder->is_writer || frames->last.number == 0 || write_series(frames, error),
                     error);
}
