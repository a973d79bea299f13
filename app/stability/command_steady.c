// nekadj steady CASE.par
#include "app/commands/ledger.h"

static bool collect(void *context) {
  Run *run = context;
  if (!run->steady->progress.begun) return false;
  steady_fill_state(run->steady, &run->simulation.sweep.state);
  run_describe_steady(run);
  return true;
}

static bool solve(Run *run, Ledger *ledger, Error *error) {
  Steady *steady = run->steady;
  steady->watch = ledger_watch(ledger);
  if (!ledger_open(ledger, run, &steady->parts, (Results){collect, run}, error)) return false;
  steady->resume = ledger->resumed;
  if (run_solve(run, error)) return true;
  ledger_salvage(ledger, error);
  return false;
}

bool command_steady(const Job *job, Error *error) {
  Run run;
  Ledger ledger;
  return run_end(
      &run, run_begin(&run, job, error) && (run.finished_earlier || solve(&run, &ledger, error)),
      error);
}
