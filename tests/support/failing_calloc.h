// Makes one allocation fail. A test that uses it compiles failing_calloc.c, and links with
// --wrap=calloc.
#ifndef NEKADJ_TESTS_SUPPORT_FAILING_CALLOC_H
#define NEKADJ_TESTS_SUPPORT_FAILING_CALLOC_H

// Lets so many of this thread's allocations pass, and fails the next; with -1, none. Returns how
// many the last call had left, which is negative if that one has failed.
long failing_calloc_allow(long count);

#endif
