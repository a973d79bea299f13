// nekadj CASE.par
#include "app/commands/run.h"

bool command_run(const Job *job, Error *error) {
  Run run;
  return run_end(&run, run_begin(&run, job, error) && run_solve(&run, error), error);
}
