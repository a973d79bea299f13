#include "app/commands/ledger.h"

#include <math.h>

#include "app/resume/search_files.h"
#include "app/resume/state_file.h"
#include "base/clock.h"
#include "base/parallel.h"

// So saving takes a twentieth of the time at most, milestones aside.
static const double WORK_PER_SAVE = 20;

static bool on_any_rank(const Ledger *ledger, bool holds) {
  return parallel_max(ledger->run->job->comm, holds) > 0;
}

bool ledger_open(Ledger *ledger, Run *run, const StateParts *parts, Results results, Error *error) {
  *ledger = (Ledger){.run = run,
                     .parts = parts,
                     .results = results,
                     .progress = progress_start(run->job->log, NULL, -1),
                     .suspension = {.deadline = run->recorder.suspension.deadline}};
  const Start start = run->folder.found.start;
  // The run's own sweeps count, if a resume need not take them again.
  ledger->suspension.progressed =
      run->trajectory && run->folder.found.storage.name[0] && run->recorder.suspension.progressed;
  if (start != START_RESUMED && start != START_SEARCH_RESUMED) return true;
  const Path path = folder_file(&run->folder, SEARCH_LEDGER);
  StateFound found = STATE_MISSING;
  if (!state_file_read(run->simulation.space, path.text, parts, &found, error)) return false;
  if (found == STATE_DAMAGED)
    log_warning(run->job->log, "%s is damaged, so the work that it held is done again", path.text);
  ledger->resumed = found == STATE_WHOLE;
  if (!ledger->resumed) return true;
  ledger->loaded_checksum = state_file_checksum(parts);
  log_line(run->job->log, "resuming from %s", path.text);
  return true;
}

static bool is_due(Ledger *ledger) {
  return on_any_rank(ledger,
                     suspension_is_due(&ledger->suspension) && ledger->suspension.progressed);
}

static bool suspend(const Ledger *ledger, Error *error) {
  return error_set(error, ERROR_SUSPENDED, "suspended, with the work so far in %s",
                   ledger->run->folder.path.text);
}

static bool poll_ledger(void *ledger, Error *error) {
  return !is_due(ledger) || suspend(ledger, error);
}

// A search may rest where it has just been resumed, which is no progress.
static bool is_new(const Ledger *ledger) {
  return ledger->has_saved || !ledger->resumed ||
         on_any_rank(ledger, state_file_checksum(ledger->parts) != ledger->loaded_checksum);
}

static bool save(Ledger *ledger, Error *error) {
  Run *run = ledger->run;
  const double start = clock_seconds();
  if (!state_file_write(run->job->comm, folder_file(&run->folder, SEARCH_LEDGER).text,
                        ledger->parts, error))
    return error_mark_external(error);
  Suspension *suspension = &ledger->suspension;
  ledger->saved_at = clock_seconds();
  ledger->save_seconds = ledger->saved_at - start;
  suspension->longest_transfer = fmax(suspension->longest_transfer, ledger->save_seconds);
  run->has_saved = ledger->has_saved = suspension->progressed = true;
  return true;
}

// The summary is last, so that it never tells of results that the fields lack.
static bool publish(Ledger *ledger, Error *error) {
  Run *run = ledger->run;
  const Folder *folder = &run->folder;
  if (!ledger->results.collect || !ledger->results.collect(ledger->results.context)) return true;
  const bool published =
      pool_agree(&run->pool, folder->comm, error) &&
      frames_write_final(&run->recorder.frames, run->simulation.space, &run->final_clock,
                         run->datasets.count, run->datasets.items, error) &&
      error_agree(folder->comm,
                  !folder->keeper || summary_write_running(&run->summary, folder->path.text, error),
                  error);
  if (!published) return error_mark_external(error);
  run->has_saved = run->has_published = ledger->is_published = true;
  return true;
}

static bool rest(void *context, bool milestone, Error *error) {
  Ledger *ledger = context;
  const bool cheap = clock_seconds() - ledger->saved_at >= WORK_PER_SAVE * ledger->save_seconds;
  const bool wanted =
      milestone || !ledger->has_saved || is_due(ledger) || on_any_rank(ledger, cheap);
  ledger->is_published = false;
  // Without a save, a suspension that has only now become due waits for the next poll.
  if (!wanted) return true;
  return (!milestone || publish(ledger, error)) && (!is_new(ledger) || save(ledger, error)) &&
         poll_ledger(ledger, error);
}

static void tell(void *context, bool lasting, const char *line) {
  progress_show(&((Ledger *)context)->progress, lasting, line);
}

Watch ledger_watch(Ledger *ledger) {
  return (Watch){poll_ledger, rest, tell, ledger};
}

void ledger_salvage(Ledger *ledger, const Error *failure) {
  Error secondary; // the first error is the one to report
  if (!ledger->results.collect || ledger->is_published || failure->external) return;
  if (failure->inevitable)
    (void)publish(ledger, &secondary);
  else
    (void)ledger->results.collect(ledger->results.context);
}
