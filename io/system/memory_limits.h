// How much memory this process may have. Each limit is in bytes, and INFINITY if there is none or
// it cannot be found. Nothing here is collective.
#ifndef NEKADJ_IO_SYSTEM_MEMORY_LIMITS_H
#define NEKADJ_IO_SYSTEM_MEMORY_LIMITS_H

// The machine's, without swap.
double memory_limit_of_machine(void);

// What ulimit -v and -d leave beyond what the process has mapped already.
double memory_limit_of_process(void);

// The tightest of its control groups, version 1 or 2, by which batch systems and containers limit a
// job. `group` gets a number that is equal for processes under the same limit. `root` is "" but in
// tests, and stands in front of /proc and /sys.
double memory_limit_of_group(const char *root, int *group);

// The most that this process has had resident so far.
double memory_peak(void);

#endif
