// nekadj optimize CASE.par
#include "app/job.h"

bool command_optimize(const Job *job, Error *error) {
  (void)job;
  return error_set(error, ERROR_INPUT, "nekadj: 'optimize' is not supported by this version");
}
