// nekadj eigen CASE.par
#include "app/job.h"

bool command_eigen(const Job *job, Error *error) {
  (void)job;
  return error_set(error, ERROR_INPUT, "nekadj: 'eigen' is not supported by this version");
}
