#include "app/storage.h"

#include <unistd.h>

#include "adjoint/trajectory.h"

// Points, mass, a cell's corners, three velocities and a pressure.
enum { RESULT_WORDS_A_POINT = 3 + 1 + 8 + 3 * 3 + 1 };

double storage_result_bytes(const Mesh *mesh) {
  return (double)mesh->total_elements * mesh->element_size * RESULT_WORDS_A_POINT * sizeof(double);
}

ckpt_options storage_options(const Settings *settings, const Mesh *mesh, const char *disk_tier) {
  ckpt_options options = settings->checkpoint;
  if (!options.directory) options.directory = disk_tier;
  options.disk_reserve = (int64_t)storage_result_bytes(mesh);
  // With nothing to reverse, a resilient run has no schedule to keep to but its longest distance.
  if (!settings->has_objective && options.strategy == CKPT_RESILIENT) {
    options.strategy = CKPT_TWOLEVEL;
    if (options.max_distance) options.stride = options.max_distance;
  }
  return options;
}

void storage_discard(const Folder *folder, const Storage *storage, Log *log) {
  if (!storage->name[0]) return;
  const Path disk = folder_disk_tier(folder, storage);
  ckpt_options options = ckpt_default_options();
  options.name = storage->name;
  options.directory = disk.text;
  options.archive = storage->archive.text[0] ? storage->archive.text : NULL;
  Error error = {0};
  if (!trajectory_discard(folder->comm, options, &error)) log_warning(log, "%s", error.message);
  if (folder->keeper && !storage->directory.text[0]) rmdir(disk.text);
}
