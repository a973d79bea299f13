// What each reader under test provides, to the mutation test and to libFuzzer alike.
#ifndef NEKADJ_TESTS_FUZZ_TARGET_H
#define NEKADJ_TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

// Whether MPI must be running. Its own leaks can be told from ours only by slow stack traces.
extern const bool TARGET_USES_MPI;

// Gives the bytes to the reader, and uses what it makes of them.
bool target_read(const char *data, size_t size, Error *error);

// libFuzzer's entry points, in entry.c. The second aborts unless the bytes are either read, or
// refused as bad input with a message.
int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
