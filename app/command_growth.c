// nekadj growth CASE.par
#include "app/job.h"

bool command_growth(const Job *job, Error *error) {
  (void)job;
  return error_set(error, ERROR_INPUT, "nekadj: 'growth' is not supported by this version");
}
