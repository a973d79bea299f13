// Linked into a copy of the program, this spoils its gradients as the variable SPOIL says:
// "scale F" multiplies the field by F, and "node F" one of its values.
#include <stdlib.h>
#include <string.h>

#include "adjoint/gradient.h"
#include "base/vector.h"

bool real_reverse(Gradient *gradient, const double *initial,
                  Error *error) __asm__("__real_gradient_reverse");
bool spoiled_reverse(Gradient *gradient, const double *initial,
                     Error *error) __asm__("__wrap_gradient_reverse");

bool spoiled_reverse(Gradient *gradient, const double *initial, Error *error) {
  const char *spoil = getenv("SPOIL"), *blank = spoil ? strchr(spoil, ' ') : NULL;
  if (!blank) return error_set(error, ERROR_INPUT, "SPOIL is not set");
  if (!real_reverse(gradient, initial, error)) return false;
  const size_t size = gradient->sweep->flow->space->velocity_size;
  if (!strncmp(spoil, "node", 4))
    gradient->by_initial[size / 3] *= strtod(blank, NULL);
  else
    vector_scale(size, strtod(blank, NULL), gradient->by_initial);
  return true;
}
