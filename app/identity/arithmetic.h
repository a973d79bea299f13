// A name for everything outside the case that decides how a step rounds. A run gives it to the
// checkpoint library. If it differs at a resume, the library warns, and checks replays by their
// norm instead of their bits.
#ifndef NEKADJ_APP_IDENTITY_ARITHMETIC_H
#define NEKADJ_APP_IDENTITY_ARITHMETIC_H

#include <stdint.h>

typedef struct {
  char text[256];
} Arithmetic;

// Names the build, this rank's processor and kernels, and `data_bits`, which stands for the last
// bits of the mesh and of the fields that the case gives. Not collective.
Arithmetic arithmetic_describe(uint64_t data_bits);

#endif
