#include <stdio.h>
#include <stdlib.h>

#include "target.h"

int LLVMFuzzerInitialize(int *count, char ***arguments) {
  return TARGET_USES_MPI ? MPI_Init(count, arguments) : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Error error = {0};
  if (target_read((const char *)data, size, &error) ||
      (error.kind == ERROR_INPUT && *error.message))
    return 0;
  fprintf(stderr, "not refused as bad input: %s\n", error.message);
  abort();
}
