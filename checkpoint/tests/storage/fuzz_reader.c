// A libFuzzer target for the checkpoint reader. suspended-run/ is its seed corpus.
#include <stdlib.h>

#include "support/stored.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// An input stands in for the file whose kind and step it has.
static int choose_victim(const StoredRun *run, const Bytes *file) {
  enum { KIND_AND_STEP = 3 * 8 };
  for (int i = 0; i < STORED_FILES; i++)
    if (memcmp(run->files[i].data + KIND_AND_STEP, file->data + KIND_AND_STEP, 16) == 0) return i;
  return (int)(file->bytes % STORED_FILES);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Bytes file = {.bytes = size};
  if (size > sizeof file.data) return 0;
  memcpy(file.data, data, size);
  StoredRun run;
  stored_run_load(&run);
  void *folder;
  if (folder_setup(&folder) != 0 ||
      !stored_run_survives(&run, choose_victim(&run, &file), &file, folder) ||
      folder_teardown(&folder) != 0)
    abort();
  return 0;
}
