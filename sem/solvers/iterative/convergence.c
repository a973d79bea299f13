#include "sem/solvers/iterative/convergence.h"

#include <ctype.h>
#include <stddef.h>

bool convergence_check(Convergence result, const char *name, Error *error) {
  if (result.residual <= result.target || !isfinite(result.residual)) return true;
  char section[32] = "";
  for (size_t i = 0; name[i] && i + 1 < sizeof section; i++) section[i] = (char)toupper(name[i]);
  return error_set(error, ERROR_RUN,
                   "the %s solve did not converge: after %d iterations its residual is %.1e, and "
                   "[%s] residualTol asks for %.1e",
                   name, result.iterations, result.residual, section, result.target);
}
