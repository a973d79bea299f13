#include "support/support.h"

#include <math.h>

void check_near(double value, double expected, double tolerance, const char *text, const char *file,
                int line) {
  if (fabs(value - expected) <= tolerance) return;
  print_error("%s = %.17g, not within %g of %.17g\n", text, value, tolerance, expected);
  _fail(file, line);
}

void check_success(bool succeeded, const Error *error, const char *file, int line) {
  if (succeeded) return;
  print_error("%s\n", error->message);
  _fail(file, line);
}

int start_mpi(void **state) {
  (void)state;
  int provided = 0;
  return MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
}

int stop_mpi(void **state) {
  (void)state;
  return MPI_Finalize();
}
