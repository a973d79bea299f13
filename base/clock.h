#ifndef NEKADJ_BASE_CLOCK_H
#define NEKADJ_BASE_CLOCK_H

// Wall-clock seconds since an arbitrary moment. Never goes back.
double clock_seconds(void);

#endif
