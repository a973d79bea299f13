#include "app/resume/folder.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "app/identity/partitions.h"
#include "app/results/report_files.h"
#include "app/results/results.h"
#include "app/results/summary.h"
#include "app/resume/search_files.h"
#include "app/resume/search_limits.h"
#include "app/resume/tier.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "lib/case/settings_checkpoint.h"

enum { LONGEST_NAME = 128 };

static const char PENDING[] = "pending";

Path folder_file(const Folder *folder, const char *name) {
  return path_join(folder->path.text, name);
}

Path folder_disk_tier(const Folder *folder, const Storage *storage) {
  return storage->directory.text[0] ? storage->directory : path_join(folder->root, "checkpoints");
}

static Path pending_path(const Folder *folder) {
  return path_join(folder->root, PENDING);
}

Path folder_latest(const char *root) {
  const Path pending = path_join(root, PENDING);
  return record_exists(pending.text) ? pending : path_of(root);
}

static Path work_path(const Folder *folder) {
  return folder->found.pending ? pending_path(folder) : path_of(folder->root);
}

// Collective. Until the first step, whatever goes wrong with the folder is a refusal.
static bool agree_or_refuse(const Folder *folder, bool succeeded, Error *error) {
  if (error_agree(folder->comm, succeeded, error)) return true;
  error->kind = ERROR_INPUT;
  return false;
}

static bool clear_old_result(const Folder *folder, Error *error) {
  return report_files_remove(folder->root, error) &&
         search_files_clear_shelf(folder->root, error) && results_remove(folder->root, error);
}

// Can be cut short anywhere, and done again: the old result is cleared only while the new one still
// has its record, which is the first file to move.
static bool publish(const Folder *folder, Error *error) {
  const Path pending = pending_path(folder);
  if (summary_says_done(pending.text)) {
    if (!report_files_remove(pending.text, error) ||
        (record_exists(pending.text) && !clear_old_result(folder, error)) ||
        !search_files_move(pending.text, folder->root, error) ||
        !results_move(pending.text, folder->root, error))
      return false;
    rmdir(pending.text);
  }
  return !summary_says_done(folder->root) || search_files_shelve(folder->root, error);
}

// The name tells the run's files from those of any other that shares a directory with it.
static Storage new_storage(const Job *job) {
  const ckpt_options *checkpoint = &job->settings->checkpoint;
  Storage storage = {0};
  if (job->settings->goal.steady || !checkpoint_reaches_disk(checkpoint->strategy)) return storage;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  const uint64_t moment = hash_mix(hash_mix(0, (uint64_t)now.tv_sec), (uint64_t)now.tv_nsec);
  snprintf(storage.name, sizeof storage.name, "%016" PRIx64, hash_mix(moment, (uint64_t)getpid()));
  storage.directory = path_of(checkpoint->directory ? checkpoint->directory : "");
  storage.archive = path_of(checkpoint->archive ? checkpoint->archive : "");
  return storage;
}

// A tier may move, but to resume without its files would throw their work away.
static bool check_tier(const char *run_name, const char *key, Path was, Path is, Error *error) {
  return !tier_leaves_files(run_name, was.text, is.text) ||
         error_set(error, ERROR_INPUT,
                   "\n  CHECKPOINT.%s has changed, but the files are still in %s", key, was.text);
}

static bool check_storage(const Folder *folder, Error *error) {
  const Storage *earlier = &folder->found.earlier, *storage = &folder->found.storage;
  if (!storage->name[0])
    return error_set(error, ERROR_INPUT,
                     "\n  CHECKPOINT.strategy is now one that cannot use the run's checkpoints");
  return check_tier(earlier->name, "directory", folder_disk_tier(folder, earlier),
                    folder_disk_tier(folder, storage), error) &&
         check_tier(earlier->name, "archive", earlier->archive, storage->archive, error);
}

static bool extends_search(const Folder *folder, const Job *job) {
  SearchLimits limits;
  Error ignored; // the command has read them already
  return job->options->command == COMMAND_OPTIMIZE &&
         search_limits_read(job->settings->file, &limits, &ignored) &&
         search_limits_extend(limits, folder->root);
}

// In earlier releases the second gradient of a check wrote over the checkpoints of its first.
static bool has_checkpoints(const Record *record, Command command) {
  return record->storage.name[0] &&
         (command == COMMAND_RUN ||
          (command == COMMAND_CHECK && json_object_get(record->identity, IDENTITY_RESUMES)));
}

static bool refuse_resume(const Folder *folder, Error *error) {
  return error_prefix(error,
                      "cannot resume %s, which holds another run; undo these changes, or start "
                      "anew with --fresh or another --out:",
                      folder->root);
}

static bool take_up(Folder *folder, const char *place, const Record *record, const Job *job,
                    Error *error) {
  const Options *options = job->options;
  Findings *found = &folder->found;
  const bool has_result = summary_says_done(place);
  found->extends = has_result && extends_search(folder, job);
  const bool finished = has_result && !found->extends;
  const bool stored = !finished && has_checkpoints(record, options->command);
  const bool searching = !finished && !stored &&
                         (options->command == COMMAND_OPTIMIZE || search_files_have_state(place));
  if (!identity_matches(folder->identity, record->identity, finished, error) ||
      (stored && !check_storage(folder, error)))
    return refuse_resume(folder, error);
  folder->earlier_identity = json_incref(record->identity);
  found->start = finished ? START_DONE : stored ? START_RESUMED : START_ANEW;
  if (searching) found->start = START_SEARCH_RESUMED;
  if (finished) found->pending = false;
  if (stored) memcpy(found->storage.name, record->storage.name, sizeof found->storage.name);
  return true;
}

static bool judge_earlier(Folder *folder, const char *place, const Job *job, Error *error) {
  const Options *options = job->options;
  const bool finished = summary_says_done(place);
  Record record;
  if (!record_read(place, &record, error))
    return options->fresh || (finished && !options->resume) ||
           error_prefix(error, "without --fresh, %s cannot be used: ", folder->root);
  folder->found.earlier = record.storage;
  bool allowed = true;
  // A search that did not converge may do so with other limits.
  const bool may_go_on =
      !record.abandoned || (options_command_searches(options) && search_files_have_state(place));
  if (options->resume && may_go_on)
    allowed = take_up(folder, place, &record, job, error);
  else if (!finished && !record.abandoned && !options->fresh)
    allowed = error_set(error, ERROR_INPUT,
                        "%s holds an unfinished run; add --resume to continue it, or --fresh to "
                        "start anew",
                        place);
  json_decref(record.identity);
  return allowed;
}

static bool inspect(Folder *folder, const Job *job, Error *error) {
  if (!publish(folder, error)) return false;
  const Path pending = pending_path(folder);
  const bool has_pending = record_exists(pending.text);
  folder->found.pending = has_pending || summary_says_done(folder->root);
  const char *latest = has_pending ? pending.text : folder->root;
  if (record_exists(latest) && !judge_earlier(folder, latest, job, error)) return false;
  const Path work = work_path(folder);
  return record_exists(work.text) ||
         (results_absent(work.text, error) && search_files_absent(work.text, error));
}

static bool make(const char *path, Error *error) {
  if (strlen(path) > PATH_MAX - LONGEST_NAME)
    return error_set(error, ERROR_INPUT, "the output folder's path is too long");
  return files_make_folder(path, error);
}

bool folder_open(Folder *folder, const Job *job, const Identity *identity, Error *error) {
  MPI_Comm comm = job->comm;
  const Options *options = job->options;
  *folder = (Folder){.comm = comm,
                     .is_writer = parallel_rank(comm) == 0,
                     .root = options->folder,
                     .log = job->log,
                     .identity = identity,
                     .found = {.storage = new_storage(job)}};
  folder->resumable = options->command != COMMAND_RUN || folder->found.storage.name[0];
  if (!agree_or_refuse(folder, !folder->is_writer || make(folder->root, error), error) ||
      !agree_or_refuse(folder, lock_take(&folder->lock, comm, folder->root, job->log, error),
                       error) ||
      !agree_or_refuse(folder, !folder->is_writer || inspect(folder, job, error), error))
    return false;
  MPI_Bcast(&folder->found, (int)sizeof folder->found, MPI_BYTE, 0, comm);
  folder->path = work_path(folder);
  const Start start = folder->found.start;
  return start == START_ANEW || start == START_DONE ||
         partitions_inherit(identity->mesh, folder->earlier_identity, identity->root, error) ||
         (error->kind == ERROR_INPUT && refuse_resume(folder, error));
}

static bool write_record(const Folder *folder, bool abandoned, Error *error) {
  const Record record = {abandoned, folder->found.storage, folder->identity->root};
  return record_write(folder->path.text, &record, error);
}

static bool print_case(const void *file, FILE *stream) {
  case_file_print(file, stream);
  return true;
}

// A resumed search makes its closing run anew, perhaps of other controls.
static bool clear(const Folder *folder, Error *error) {
  const char *place = folder->path.text;
  if (folder->found.start == START_ANEW)
    return search_files_remove(place, error) && results_remove(place, error);
  return results_remove_summary(place, error) &&
         (folder->found.start != START_SEARCH_RESUMED || results_remove_frames(place, error));
}

static bool prepare(const Folder *folder, const CaseFile *file, Error *error) {
  const char *place = folder->path.text;
  // A report in a folder that never held a run is of other folders.
  if (record_exists(place) && !report_files_remove(place, error)) return false;
  return clear(folder, error) && files_make_folder(place, error) &&
         write_record(folder, false, error) &&
         (!folder->found.extends || search_files_reopen(folder->root, place, error)) &&
         files_write(folder_file(folder, "case.par").text, print_case, file, error);
}

bool folder_begin(const Folder *folder, const CaseFile *file, Error *error) {
  return agree_or_refuse(folder, !folder->is_writer || prepare(folder, file, error), error);
}

bool folder_publish(const Folder *folder, Error *error) {
  return error_agree(folder->comm, !folder->is_writer || publish(folder, error), error);
}

void folder_abandon(const Folder *folder) {
  Error ignored;
  if (folder->is_writer) (void)write_record(folder, true, &ignored);
}

void folder_withdraw(const Folder *folder) {
  Error ignored;
  if (folder->is_writer && results_remove(folder->path.text, &ignored) && folder->found.pending)
    rmdir(folder->path.text);
}

void folder_close(Folder *folder) {
  lock_release(&folder->lock);
  json_decref(folder->earlier_identity);
  folder->earlier_identity = NULL;
}
