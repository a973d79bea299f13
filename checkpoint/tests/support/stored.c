#include "support/stored.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

// The model that wrote the run.
static void stored_model_init(Model *model, const Path *folder) {
  model_init(model, folder, 16);
  model->options.schedule = CKPT_MIXED;
  model->options.snapshots = 2;
  model->options.stride = 4;
  model->options.name = "stored";
  model->options.fingerprint = "first = 1\nsecond = 2\n";
  model->options.arithmetic = "integers";
  model->padding_words = MODEL_WIDTH;
}

void stored_run_load(StoredRun *run) {
  Path files[FOLDER_LIMIT];
  if (folder_list(&(Path){STORED_RUN}, "*.ckpt", files) != STORED_FILES) abort();
  for (int i = 0; i < STORED_FILES; i++) {
    run->files[i] = file_load(&files[i]);
    run->names[i] = folder_join(&(Path){"checkpoints"}, strrchr(files[i].text, '/') + 1);
  }
}

void stored_run_resume(const StoredRun *run, int victim, const Bytes *contents, const Path *folder,
                       Model *model) {
  stored_model_init(model, folder);
  if (mkdir(model->directory.text, 0777) != 0) abort();
  for (int i = 0; i < STORED_FILES; i++) {
    const Bytes *file = i == victim ? contents : &run->files[i];
    const Path path = folder_join(folder, run->names[i].text);
    file_save(&path, file->data, file->bytes);
  }
  model_resume(model);
  ckpt_destroy(&model->handle);
  folder_remove(&model->directory);
}

// Ends the first `bytes` bytes with the checksum of those before.
static void seal(Bytes *file, size_t bytes) {
  if (bytes < 8 || bytes > file->bytes) return;
  const uint64_t checksum = XXH3_64bits(file->data, bytes - 8);
  for (size_t i = 0; i < 8; i++) file->data[bytes - 8 + i] = (unsigned char)(checksum >> 8 * i);
}

bool stored_run_survives(const StoredRun *run, int victim, const Bytes *contents,
                         const Path *folder) {
  Bytes sealed = *contents;
  const size_t preamble = sealed.data[16] + 256U * sealed.data[17];
  seal(&sealed, preamble);
  const bool has_forged_preamble = preamble <= sealed.bytes &&
                                   memcmp(sealed.data, contents->data, preamble) == 0 &&
                                   memcmp(sealed.data, run->files[victim].data, preamble) != 0;
  seal(&sealed, sealed.bytes);
  Model model;
  stored_run_resume(run, victim, &sealed, folder, &model);
  if (memcmp(sealed.data, contents->data, sealed.bytes) == 0 && sealed.bytes >= 8) return true;
  stored_run_resume(run, victim, contents, folder, &model);
  // One that is sound in itself may describe another problem, or another first sweep.
  if (has_forged_preamble && model.status != CKPT_OK) return true;
  return model.status == CKPT_OK && model.warnings > 0 && model.mistakes == 0 &&
         model.adjoint == model.right_adjoint && model.objective == model.right_objective;
}
