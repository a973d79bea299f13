// What every test of the solver includes: cmocka, and a few assertions.
#ifndef NEKADJ_TESTS_SUPPORT_H
#define NEKADJ_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

// Fails unless |value - expected| <= tolerance. NaN fails.
#define assert_near(value, expected, tolerance)                                                    \
  check_near(value, expected, tolerance, #value, __FILE__, __LINE__)

// Fails, with the error's message, unless the call succeeded.
#define assert_succeeds(call, error) check_success(call, error, __FILE__, __LINE__)

void check_near(double value, double expected, double tolerance, const char *text, const char *file,
                int line);
void check_success(bool succeeded, const Error *error, const char *file, int line);

// Group set-up and tear-down for tests that need MPI.
int start_mpi(void **state);
int stop_mpi(void **state);

#endif
