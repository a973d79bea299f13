#include "app/resume/storage.h"

#include <math.h>
#include <unistd.h>

#include "adjoint/gradient/trajectory.h"
#include "base/parallel.h"
#include "io/text/text.h"
#include "sem/space/tensor.h"

// Points, mass, a cell's corners, three velocities and a pressure.
enum { RESULT_WORDS_A_POINT = 3 + 1 + 8 + 3 * 3 + 1 };

// Checkpoints leave room for the output still to come. The bounds are for runs of unknown length,
// or that are meant to be stopped early, which must not go without checkpoints for the sake of
// output they never write.
static const double TABLE_BYTES_A_STEP = 400, SMALL_FILE_BYTES = 1 << 16;
static const double MOST_TABLE_BYTES = 1 << 28, MOST_FRAMES = 100;

static double bytes_of(const Mesh *mesh, int words_a_point) {
  return (double)mesh->total_elements * mesh->element_size * words_a_point * sizeof(double);
}

static double frame_bytes(const Settings *settings, const Mesh *mesh) {
  const OutputRule *output = &settings->output;
  return bytes_of(mesh, RESULT_WORDS_A_POINT + 3 * output->vorticity + output->q);
}

double storage_result_bytes(const Settings *settings, const Mesh *mesh) {
  // The solution, and the stresses with their copy for viewers.
  const int means = 3 + 1 + settings->problem.scalar_count + TENSOR_ENTRIES + 9;
  return frame_bytes(settings, mesh) + bytes_of(mesh, settings->output.averages ? means : 0);
}

// Infinite where only the run can tell.
static double most_steps(const Stepping *stepping) {
  if (stepping->stop != STOP_AT_TIME) return (double)stepping->steps;
  return stepping->variable ? INFINITY : (double)stepping_known_steps(stepping);
}

// Likewise. A step writes one frame at most.
static double most_frames(const Settings *settings) {
  const Stepping *stepping = &settings->stepping;
  const WriteRule rule = settings->write;
  const double steps = most_steps(stepping);
  if (rule.every_steps > 0) return floor(steps / (double)rule.every_steps);
  if (rule.every_seconds > 0) return steps;
  if (rule.every_time == 0) return 0;
  const double duration = stepping->stop == STOP_AT_TIME ? stepping->end_time - stepping->start_time
                          : stepping->dt > 0             ? steps * stepping->dt
                                                         : INFINITY;
  return fmin(steps, round(duration / rule.every_time));
}

double storage_output_bytes(const Settings *settings, const Mesh *mesh) {
  const double table_bytes = TABLE_BYTES_A_STEP * most_steps(&settings->stepping);
  return fmin(table_bytes, MOST_TABLE_BYTES) + SMALL_FILE_BYTES +
         storage_result_bytes(settings, mesh) +
         fmin(most_frames(settings), MOST_FRAMES) * frame_bytes(settings, mesh);
}

ckpt_options storage_options(const Job *job, const Mesh *mesh, const char *disk_tier) {
  const Settings *settings = job->settings;
  ckpt_options options = settings->checkpoint;
  if (!options.directory) options.directory = disk_tier;
  if (parallel_max(job->comm, files_share_a_disk(options.directory, job->options->folder)) > 0)
    options.disk_reserve = (int64_t)storage_output_bytes(settings, mesh);
  // With nothing to reverse, a resilient run has no schedule to keep to but its longest distance.
  if (!settings->has_objective && options.strategy == CKPT_RESILIENT) {
    options.strategy = CKPT_TWOLEVEL;
    if (options.max_distance) options.stride = options.max_distance;
  }
  return options;
}

Storage storage_of_second(const Storage *storage) {
  Storage second = *storage;
  if (second.name[0]) text_append(second.name, sizeof second.name, "-2");
  return second;
}

static void discard(const Folder *folder, const Storage *storage, Log *log) {
  const Path disk = folder_disk_tier(folder, storage);
  ckpt_options options = ckpt_default_options();
  options.name = storage->name;
  options.directory = disk.text;
  options.archive = storage->archive.text[0] ? storage->archive.text : NULL;
  Error error = {0};
  if (!trajectory_discard(folder->comm, options, &error)) log_warning(log, "%s", error.message);
}

void storage_discard(const Folder *folder, const Storage *storage, Log *log) {
  if (!storage->name[0]) return;
  const Storage second = storage_of_second(storage);
  discard(folder, storage, log);
  discard(folder, &second, &(Log){0}); // a tier that fails has been warned of
  if (folder->is_writer && !storage->directory.text[0])
    rmdir(folder_disk_tier(folder, storage).text);
}
