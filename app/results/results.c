#include "app/results/results.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/results/listing.h"
#include "io/fields/hdf5_read.h"
#include "io/fields/nek_file.h"
#include "io/system/files.h"

static const char *const NAMES[] = {RESULTS_RECORD, RESULTS_SUMMARY,  "case.par",    "fields.h5",
                                    "fields.xdmf",  "series.xdmf",    "history.csv", "adjoint.csv",
                                    "schedule.csv", "iterations.csv", "optimum.par", "bench.json",
                                    "trace.json"};
static const char *const FRAME_ENDINGS[] = {".h5", ".xdmf"};

// Whether a name is the wanted one, or that of its temporary file.
static bool is_or_will_be(const char *name, const char *wanted) {
  const size_t length = strlen(wanted);
  return !strncmp(name, wanted, length) &&
         (!name[length] || !strcmp(name + length, FILES_TEMPORARY_SUFFIX));
}

// Zero if the file is no frame's.
static int frame_number(const char *name) {
  const int number = (int)strtol(name + strcspn(name, "0123456789"), NULL, 10);
  for (size_t i = 0; number > 0 && i < sizeof FRAME_ENDINGS / sizeof *FRAME_ENDINGS; i++) {
    char wanted[64];
    snprintf(wanted, sizeof wanted, RESULTS_FRAME "%s", number, FRAME_ENDINGS[i]);
    if (is_or_will_be(name, wanted)) return number;
  }
  return 0;
}

// TAU's profile.RANK.0.THREAD
static bool is_profile(const char *name) {
  char *end = NULL, wanted[64];
  const long rank = strtol(name + strcspn(name, "0123456789"), &end, 10);
  if (strncmp(end, ".0.", strlen(".0.")) != 0) return false;
  snprintf(wanted, sizeof wanted, "profile.%ld.0.%ld", rank, strtol(end + strlen(".0."), NULL, 10));
  return is_or_will_be(name, wanted);
}

static bool is_ours(const char *folder, const char *name) {
  bool named = frame_number(name) > 0 || is_profile(name);
  for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) named |= is_or_will_be(name, NAMES[i]);
  NekName nek;
  if (!named && !nek_file_parse_name(name, &nek)) return false;
  struct stat status;
  if (lstat(path_join(folder, name).text, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  int64_t step = 0;
  return named || (nek.temporary && status.st_size == 0) || nek_file_is_signed(folder, name, &step);
}

typedef struct {
  Visitor visitor;
  void *context;
} Visit;

static bool visit_if_ours(const char *folder, const char *name, void *context, Error *error) {
  const Visit *visit = context;
  return !is_ours(folder, name) || visit->visitor(folder, name, visit->context, error);
}

static bool visit(const char *folder, Visitor visitor, void *context, Error *error) {
  return listing_visit(folder, visit_if_ours, &(Visit){visitor, context}, error);
}

static bool refuse(const char *folder, const char *name, void *context, Error *error) {
  (void)context;
  // A run that was killed before its record was whole leaves only this.
  if (!strcmp(name, RESULTS_RECORD FILES_TEMPORARY_SUFFIX)) return true;
  return error_set(error, ERROR_INPUT,
                   "%s is not from a run of nekadj, and this run would overwrite it; move it, or "
                   "choose another --out",
                   path_join(folder, name).text);
}

bool results_absent(const char *folder, Error *error) {
  return visit(folder, refuse, NULL, error);
}

static bool refuse_stem(const char *folder, const char *name, void *context, Error *error) {
  const char *stem = *(const char **)context;
  NekName nek;
  return !nek_file_parse_name(name, &nek) || nek.stem_length != strlen(stem) ||
         strncmp(name, stem, nek.stem_length) != 0 || is_ours(folder, name) ||
         refuse(folder, name, NULL, error);
}

bool results_stem_is_free(const char *folder, const char *stem, Error *error) {
  return listing_visit(folder, refuse_stem, &stem, error);
}

static bool remove_but_record(const char *folder, const char *name, void *context, Error *error) {
  (void)context;
  return !strcmp(name, RESULTS_RECORD) || files_remove(path_join(folder, name).text, error);
}

static bool remove_ours(const char *folder, const char *name, Error *error) {
  return !is_ours(folder, name) || files_remove(path_join(folder, name).text, error);
}

bool results_include(const char *folder, const char *path) {
  const char *name = path_name(path);
  struct stat given, ours;
  return stat(path, &given) == 0 && stat(path_join(folder, name).text, &ours) == 0 &&
         given.st_dev == ours.st_dev && given.st_ino == ours.st_ino && is_ours(folder, name);
}

bool results_remove_summary(const char *folder, Error *error) {
  return remove_ours(folder, RESULTS_SUMMARY, error);
}

static bool remove_frame(const char *folder, const char *name, void *context, Error *error) {
  (void)context;
  NekName nek;
  return (frame_number(name) == 0 && !nek_file_parse_name(name, &nek)) ||
         files_remove(path_join(folder, name).text, error);
}

bool results_remove_frames(const char *folder, Error *error) {
  return visit(folder, remove_frame, NULL, error);
}

bool results_remove(const char *folder, Error *error) {
  return results_remove_summary(folder, error) && visit(folder, remove_but_record, NULL, error) &&
         remove_ours(folder, RESULTS_RECORD, error);
}

static bool move(const char *from, const char *name, const char *to, Error *error) {
  return !is_ours(from, name) ||
         files_replace(path_join(from, name).text, path_join(to, name).text, error);
}

static bool move_but_summary(const char *from, const char *name, void *to, Error *error) {
  return !strcmp(name, RESULTS_SUMMARY) || move(from, name, *(const char **)to, error);
}

bool results_move(const char *from, const char *to, Error *error) {
  return move(from, RESULTS_RECORD, to, error) && visit(from, move_but_summary, &to, error) &&
         move(from, RESULTS_SUMMARY, to, error);
}

typedef struct {
  int64_t step, interval;
  Log *log;
  int64_t seen; // the step of the latest HDF5 file in the listing
  FrameMark last;
} Trim;

// Version 0.1.0 gave the number 1 and the last step to its results of the whole run.
static void keep(Trim *trim, int number, int64_t step) {
  if (number > trim->last.number || (number == trim->last.number && step < trim->last.step))
    trim->last = (FrameMark){number, step};
}

// An index goes with any of its frames, and comes back with the next.
static bool trim_nek(const char *folder, const char *name, NekName nek, Trim *trim, Error *error) {
  int64_t step = 0;
  if (nek.temporary) return files_remove(path_join(folder, name).text, error);
  if (nek.frame == 0 || !nek_file_is_signed(folder, name, &step)) return true;
  if (step <= trim->step) {
    keep(trim, nek.frame, step);
    return true;
  }
  char index[2 * NAME_MAX];
  snprintf(index, sizeof index, "%.*s" NEK_INDEX_SUFFIX, (int)nek.stem_length, name);
  return remove_ours(folder, index, error) && files_remove(path_join(folder, name).text, error);
}

// A frame is whole if it gives its step, and the time that series.xdmf needs. One that we have no
// permission to read may still be whole, so it fails the run instead of being removed.
static bool trim_hdf5(const char *path, int number, Trim *trim, Error *error) {
  if (access(path, R_OK) != 0) return files_fail(error, "read", path, errno);
  double step = 0, time = 0;
  Error damage;
  const bool whole =
      hdf5_read_real(path, "step", &step, &damage) && hdf5_read_real(path, "time", &time, &damage);
  const int64_t interval = trim->interval > 0 ? trim->interval : 1;
  trim->seen = whole ? (int64_t)step : (trim->seen / interval + 1) * interval;
  const bool earlier = trim->seen <= trim->step;
  if (earlier) keep(trim, number, trim->seen);
  if (!whole)
    log_warning(trim->log, "%s; it is removed, and the results do not need it", damage.message);
  return (whole && earlier) || files_remove(path, error);
}

// A frame's HDF5 file comes first in the listing, and takes the others with it.
static bool trim_frame(const char *folder, const char *name, void *context, Error *error) {
  Trim *trim = context;
  NekName nek;
  if (nek_file_parse_name(name, &nek)) return trim_nek(folder, name, nek, trim, error);
  const int number = frame_number(name);
  if (number == 0) return true;
  char fields[64];
  snprintf(fields, sizeof fields, RESULTS_FRAME ".h5", number);
  if (strstr(name, FILES_TEMPORARY_SUFFIX) || !is_ours(folder, fields))
    return files_remove(path_join(folder, name).text, error);
  return strcmp(name, fields) != 0 || trim_hdf5(path_join(folder, name).text, number, trim, error);
}

bool results_trim_frames(const char *folder, int64_t step, int64_t interval, Log *log,
                         FrameMark *last, Error *error) {
  Trim trim = {.step = step, .interval = interval, .log = log};
  const bool trimmed = visit(folder, trim_frame, &trim, error);
  *last = trim.last;
  return trimmed;
}
