// A name for everything outside the case that decides how a step rounds.
#ifndef NEKADJ_APP_RESUME_ARITHMETIC_H
#define NEKADJ_APP_RESUME_ARITHMETIC_H

#include <stdint.h>

typedef struct {
  char text[256];
} Arithmetic;

// Not collective. The build, this rank's processor and kernels, and `data_bits`, which stands for
// the rounding of the mesh and of the fields that the case gives.
Arithmetic arithmetic_describe(uint64_t data_bits);

#endif
