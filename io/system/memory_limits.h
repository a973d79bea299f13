// The limits that Linux puts on this process's memory, against which lib/case/footprint.h checks a
// case. Each is in bytes, and is INFINITY if there is none or it cannot be found. Nothing here is
// collective.
#ifndef NEKADJ_IO_SYSTEM_MEMORY_LIMITS_H
#define NEKADJ_IO_SYSTEM_MEMORY_LIMITS_H

// Returns the machine's physical memory, without swap.
double memory_limit_of_machine(void);

// Returns what ulimit -v and -d leave beyond what the process has mapped already.
double memory_limit_of_process(void);

// Returns the tightest limit of the process's control groups (cgroups, version 1 or 2), by which
// batch systems and containers limit a job. `group` gets a number that is equal for processes under
// the same limit. `root` stands in front of /proc and /sys, and is "" except in tests.
double memory_limit_of_group(const char *root, int *group);

// Returns the most memory that this process has had resident so far.
double memory_peak(void);

#endif
