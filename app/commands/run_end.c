// The end of a run: its results, or else a folder from which it can go on.
#include "app/commands/run.h"
#include "app/output/profile.h"
#include "app/resume/storage.h"
#include "io/case/case_formulas.h"

static bool write_summary(Run *run, const Error *failure, Error *error) {
  const Folder *folder = &run->folder;
  return error_agree(
      folder->comm,
      !folder->is_writer || summary_write(&run->summary, failure, folder->path.text, error), error);
}

// The summary is last: once it says "done", the rest is whole.
static bool write_results(Run *run, Error *error) {
  return pool_agree(&run->pool, run->job->comm, error) && recorder_close(&run->recorder, error) &&
         frames_write_final(&run->recorder.frames, run->simulation.space, &run->final_clock,
                            run->datasets.count, run->datasets.items, error) &&
         write_summary(run, NULL, error);
}

// Waits for the checkpoints in flight, whose events the recorder must no longer be told.
static void stop_checkpointing(Run *run) {
  if (run->trajectory) run->trajectory->observer = (TrajectoryObserver){0};
  run->trajectory = NULL;
  gradient_destroy(&run->gradient);
  steady_destroy(&run->steady);
  trajectory_free(&run->own_trajectory);
}

// Leaves the folder as the next run should find it. The first error is the one to report.
static void give_up(Run *run, Error *error) {
  const Folder *folder = &run->folder;
  const bool suspended = error->kind == ERROR_SUSPENDED;
  const bool untouched = !suspended && !error->inevitable && folder->found.start == START_ANEW &&
                         !run->has_saved && run->final_clock.step == 0 &&
                         run->simulation.sweep.timed_steps == 0;
  Error secondary;
  if (!recorder_close(&run->recorder, &secondary) && suspended)
    log_warning(run->job->log, "%s", secondary.message);
  if (untouched || error->inevitable || !folder->resumable)
    storage_discard(folder, &folder->found.storage, run->job->log);
  if (untouched) {
    folder_withdraw(folder);
    return;
  }
  if (error->inevitable) folder_abandon(folder);
  if (error->inevitable && run->has_published)
    error_suffix(error, "; the best results so far are in %s", folder->path.text);
  if (run->summary.started) (void)write_summary(run, error, &secondary);
  if (!error->inevitable && error->kind != ERROR_INPUT && folder->resumable)
    error_suffix(error, "; --resume continues the run");
}

bool run_end(Run *run, bool succeeded, Error *error) {
  case_formulas_warn_of_kinks(run->job->settings->file, run->job->comm, run->job->log);
  if (run->summary.started && (succeeded || error->kind == ERROR_SUSPENDED))
    profile_report(run->job, run->trajectory, run->folder.path.text, run->summary.root);
  const bool written = succeeded && run->owns_folder && write_results(run, error);
  stop_checkpointing(run);
  if (written) {
    succeeded = folder_publish(&run->folder, error);
    storage_discard(&run->folder, &run->folder.found.storage, run->job->log);
  } else if (run->owns_folder) {
    succeeded = false;
    give_up(run, error);
  }
  if (succeeded) log_line(run->job->log, "results in %s", run->folder.root);
  folder_close(&run->folder);
  identity_free(&run->identity);
  summary_free(&run->summary);
  simulation_free(&run->simulation);
  pool_free(&run->pool);
  return succeeded;
}
