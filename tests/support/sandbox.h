// A folder of its own for each test that writes files.
#ifndef NEKADJ_TESTS_SUPPORT_SANDBOX_H
#define NEKADJ_TESTS_SUPPORT_SANDBOX_H

#include "base/pool.h"
#include "support/support.h"

// Runs a test inside a new folder, which all ranks share, with an empty Pool as its state.
#define sandbox_test(test) cmocka_unit_test_setup_teardown(test, sandbox_enter, sandbox_leave)

int sandbox_enter(void **state);
int sandbox_leave(void **state);

// Acts as a full disk until the test ends: this rank cannot write past that many bytes of a file.
void sandbox_limit_files(size_t bytes);

// The text of a file, which must exist.
const char *sandbox_read(Pool *pool, const char *path);

// Fails unless a call failed as a run does, with the message "cannot ACTION: strerror(cause)".
void sandbox_expect_failure(bool succeeded, const Error *error, const char *action, int cause);

#endif
