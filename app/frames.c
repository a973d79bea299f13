#include "app/frames.h"

#include <math.h>
#include <unistd.h>

#include "app/results.h"
#include "io/field_file.h"
#include "io/xdmf.h"

// The user may have taken frames away, to make room.
static bool write_series(const Frames *frames, Error *error) {
  Pool pool = {0};
  const char **stems = pool_take(&pool, frames->last, sizeof *stems);
  int count = 0;
  for (int frame = 1; stems && frame <= frames->last; frame++) {
    const char *name = pool_format(&pool, RESULTS_FRAME ".h5", frame);
    if (name && access(folder_file(frames->folder, name).text, F_OK) == 0)
      stems[count++] = pool_format(&pool, RESULTS_FRAME, frame);
  }
  const bool written = pool_check(&pool, error) &&
                       xdmf_write_series(frames->folder->path.text, "series", count, stems, error);
  pool_free(&pool);
  return written;
}

static bool frame_is_due(const Settings *settings, const Clock *clock) {
  const WriteRule rule = settings->write;
  if (rule.every_time == 0) return rule.every_steps > 0 && clock->step % rule.every_steps == 0;
  // A step that ends on a multiple of the interval reaches it, whichever way it was rounded.
  const double since =
      clock->time - settings->problem.stepping.start_time + 1e-6 * settings->problem.stepping.dt;
  return floor(since / rule.every_time) > floor((since - clock->dt[1]) / rule.every_time);
}

static bool write_frame(Frames *frames, const Flow *flow, Error *error) {
  const FlowState *state = &flow->state;
  const Dataset datasets[] = {
      {"/final/velocity", DATASET_VELOCITY, state->velocity, 1},
      {"/final/pressure", DATASET_PRESSURE, state->pressure, flow->problem.density}};
  char stem[32];
  snprintf(stem, sizeof stem, RESULTS_FRAME, frames->last + 1);
  if (!field_file_write(flow->space, frames->folder->path.text, stem, state->clock.time,
                        state->clock.step, 2, datasets, error))
    return false;
  frames->last++;
  return true;
}

bool frames_cut(Frames *frames, int64_t step, Error *error) {
  const Folder *folder = frames->folder;
  const bool cut =
      !folder->keeper || results_trim_frames(folder->path.text, step, &frames->last, error);
  MPI_Bcast(&frames->last, 1, MPI_INT, 0, folder->comm);
  return error_agree(folder->comm, cut, error);
}

bool frames_see(Frames *frames, const Flow *flow, Error *error) {
  return !frame_is_due(frames->settings, &flow->state.clock) || write_frame(frames, flow, error);
}

bool frames_finish(const Frames *frames, Error *error) {
  const Folder *folder = frames->folder;
  return error_agree(folder->comm,
                     !folder->keeper || frames->last == 0 || write_series(frames, error), error);
}
