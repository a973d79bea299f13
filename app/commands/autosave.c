#include "app/commands/autosave.h"

#include <math.h>

#include "app/resume/search_files.h"
#include "app/resume/state_file.h"
#include "base/clock.h"
#include "base/parallel.h"

// So saving takes a twentieth of the time at most, milestones aside.
static const double WORK_PER_SAVE = 20;

static bool on_any_rank(const Autosave *autosave, bool holds) {
  return parallel_max(autosave->run->job->comm, holds) > 0;
}

bool autosave_open(Autosave *autosave, Run *run, const StateParts *parts, Collector collector,
                   Error *error) {
  *autosave = (Autosave){.run = run,
                         .parts = parts,
                         .collector = collector,
                         .progress = progress_start(run->job->log, NULL, -1),
                         .suspension = {.deadline = run->recorder.suspension.deadline}};
  const Start start = run->folder.found.start;
  // The run's own sweeps count, if a resume need not take them again.
  autosave->suspension.progressed =
      run->trajectory && run->folder.found.storage.name[0] && run->recorder.suspension.progressed;
  if (start != START_RESUMED && start != START_SEARCH_RESUMED) return true;
  const Path path = folder_file(&run->folder, SEARCH_STATE);
  StateFound found = STATE_MISSING;
  if (!state_file_read(run->simulation.space, path.text, parts, &found, error)) return false;
  if (found == STATE_DAMAGED)
    log_warning(run->job->log, "%s is damaged, so the work that it held is done again", path.text);
  autosave->resumed = found == STATE_WHOLE;
  if (!autosave->resumed) return true;
  autosave->loaded_checksum = state_file_checksum(parts);
  log_line(run->job->log, "resuming from %s", path.text);
  return true;
}

static bool is_due(Autosave *autosave) {
  return on_any_rank(autosave,
                     suspension_is_due(&autosave->suspension) && autosave->suspension.progressed);
}

static bool suspend(const Autosave *autosave, Error *error) {
  return error_set(error, ERROR_SUSPENDED, "suspended, with the work so far in %s",
                   autosave->run->folder.path.text);
}

static bool poll_autosave(void *autosave, Error *error) {
  return !is_due(autosave) || suspend(autosave, error);
}

// A search may rest where it has just been resumed, which is no progress.
static bool is_new(const Autosave *autosave) {
  return autosave->has_saved || !autosave->resumed ||
         on_any_rank(autosave, state_file_checksum(autosave->parts) != autosave->loaded_checksum);
}

static bool save(Autosave *autosave, Error *error) {
  Run *run = autosave->run;
  const double start = clock_seconds();
  if (!state_file_write(run->job->comm, folder_file(&run->folder, SEARCH_STATE).text,
                        autosave->parts, error))
    return error_mark_external(error);
  Suspension *suspension = &autosave->suspension;
  autosave->saved_at = clock_seconds();
  autosave->save_seconds = autosave->saved_at - start;
  suspension->longest_transfer = fmax(suspension->longest_transfer, autosave->save_seconds);
  run->has_saved = autosave->has_saved = suspension->progressed = true;
  return true;
}

// The summary is last, so that it never tells of results that the fields lack.
static bool publish(Autosave *autosave, Error *error) {
  Run *run = autosave->run;
  const Folder *folder = &run->folder;
  if (!autosave->collector.collect || !autosave->collector.collect(autosave->collector.context))
    return true;
  const bool published =
      pool_agree(&run->pool, folder->comm, error) &&
      frames_write_final(&run->recorder.frames, run->simulation.space, &run->final_clock,
                         run->datasets.count, run->datasets.items, error) &&
      error_agree(folder->comm,
                  !folder->is_writer ||
                      summary_write_running(&run->summary, folder->path.text, error),
                  error);
  if (!published) return error_mark_external(error);
  run->has_saved = run->has_published = autosave->is_published = true;
  return true;
}

static bool rest(void *context, bool milestone, Error *error) {
  Autosave *autosave = context;
  const bool cheap = clock_seconds() - autosave->saved_at >= WORK_PER_SAVE * autosave->save_seconds;
  const bool wanted =
      milestone || !autosave->has_saved || is_due(autosave) || on_any_rank(autosave, cheap);
  autosave->is_published = false;
  // Without a save, a suspension that has only now become due waits for the next poll.
  if (!wanted) return true;
  return (!milestone || publish(autosave, error)) && (!is_new(autosave) || save(autosave, error)) &&
         poll_autosave(autosave, error);
}

static void tell(void *context, bool lasting, const char *line) {
  progress_show(&((Autosave *)context)->progress, lasting, line);
}

Watch autosave_watch(Autosave *autosave) {
  return (Watch){poll_autosave, rest, tell, autosave};
}

void autosave_salvage(Autosave *autosave, const Error *failure) {
  Error secondary; // the first error is the one to report
  if (!autosave->collector.collect || autosave->is_published || failure->external) return;
  if (failure->inevitable)
    (void)publish(autosave, &secondary);
  else
    (void)autosave->collector.collect(autosave->collector.context);
}
