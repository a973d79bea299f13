// nekadj steady CASE.par
#include "app/commands/autosave.h"

static bool collect(void *context) {
  Run *run = context;
  if (!run->steady->progress.begun) return false;
  steady_fill_state(run->steady, &run->simulation.sweep.state);
  run_describe_steady(run);
  return true;
}

static bool solve(Run *run, Autosave *autosave, Error *error) {
  Steady *steady = run->steady;
  steady->watch = autosave_watch(autosave);
  if (!autosave_open(autosave, run, &steady->parts, (Collector){collect, run}, error)) return false;
  steady->resume = autosave->resumed;
  if (run_solve(run, error)) return true;
  autosave_salvage(autosave, error);
  return false;
}

bool command_steady(const Job *job, Error *error) {
  Run run;
  Autosave autosave;
  return run_end(
      &run, run_begin(&run, job, error) && (run.finished_earlier || solve(&run, &autosave, error)),
      error);
}
