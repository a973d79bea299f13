// nekadj steady CASE.par
#include "app/commands/autosave.h"

static const double SAFE_CFL = 0.5;

static bool collect(void *context) {
  Run *run = context;
  if (!run->steady->progress.begun) return false;
  steady_fill_state(run->steady, &run->simulation.sweep.state);
  run_describe_steady(run);
  return true;
}

// The modes of this flow will need a step, which Newton's method did not.
static void suggest_step(const Sweep *sweep, Log *log) {
  if (sweep->cfl > 0)
    log_line(log, "in this flow, dt = %.3g gives a CFL number of %g",
             SAFE_CFL * sweep->dt / sweep->cfl, SAFE_CFL);
}

static bool solve(Run *run, Autosave *autosave, Error *error) {
  Steady *steady = run->steady;
  steady->watch = autosave_watch(autosave);
  if (!autosave_open(autosave, run, &steady->parts, (Collector){collect, run}, error)) return false;
  steady->resume = autosave->resumed;
  if (!run_solve(run, error)) {
    autosave_salvage(autosave, error);
    return false;
  }
  suggest_step(&run->simulation.sweep, run->job->log);
  return true;
}

bool command_steady(const Job *job, Error *error) {
  Run run;
  Autosave autosave;
  return run_end(
      &run, run_begin(&run, job, error) && (run.finished_earlier || solve(&run, &autosave, error)),
      error);
}
