// The monotonic clock by which the program times its steps and keeps to its wall time.
#ifndef NEKADJ_BASE_CLOCK_H
#define NEKADJ_BASE_CLOCK_H

// Returns the seconds since an arbitrary moment. The value never goes back.
double clock_seconds(void);

#endif
