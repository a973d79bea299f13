// The library's errors, which reach the application as a status and ckpt_message. A function that
// can fail returns false and fills in a Failure.
#ifndef CKPT_FAILURE_H
#define CKPT_FAILURE_H

#include <nekadj/checkpoint.h>

typedef struct {
  ckpt_status status;
  char message[1024];
  bool transient; // it says nothing of what a file holds, and another try may succeed
} Failure;

// Fills in the failure, and returns false. A lack of memory is transient.
bool ckpt_fail(Failure *failure, ckpt_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Does the same for a system call that has just set errno: "cannot VERB 'PATH': REASON".
bool ckpt_fail_system(Failure *failure, const char *verb, const char *path);

// Does the same for an allocation.
bool ckpt_fail_memory(Failure *failure, double bytes, const char *purpose);

#endif
