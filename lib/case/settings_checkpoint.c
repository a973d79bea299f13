#include "lib/case/settings_checkpoint.h"

#include <inttypes.h>
#include <math.h>

#include "lib/case/settings_readers.h"

static const Choice STRATEGIES[] = {{"twolevel", CKPT_TWOLEVEL}, {"offline", CKPT_OFFLINE},
                                    {"online", CKPT_ONLINE},     {"resilient", CKPT_RESILIENT},
                                    {"all", CKPT_ALL},           {NULL, 0}};
static const Choice COMPRESSIONS[] = {
    {"none", CKPT_UNCOMPRESSED}, {"lossless", CKPT_LOSSLESS}, {NULL, 0}};

static const Choice TAPES[] = {
    {"memory", CKPT_TAPE_IN_MEMORY}, {"disk", CKPT_TAPE_ON_DISK}, {NULL, 0}};
static const Choice PRECISIONS[] = {{"double", CKPT_DOUBLE}, {"single", CKPT_SINGLE}, {NULL, 0}};

static const char *name_of(const Choice *choices, int value) {
  while (choices->value != value) choices++;
  return choices->name;
}

const char *checkpoint_strategy_name(ckpt_strategy strategy) {
  return name_of(STRATEGIES, (int)strategy);
}

const char *checkpoint_tape_name(ckpt_tape tape) {
  return name_of(TAPES, (int)tape);
}

const char *checkpoint_precision_name(ckpt_precision precision) {
  return name_of(PRECISIONS, (int)precision);
}

static bool read_schedule(CaseFile *file, int *schedule, Error *error) {
  int count = 0;
  while (ckpt_schedule_name(count)) count++;
  Pool pool = {0};
  Choice *choices = pool_take(&pool, count + 1, sizeof *choices);
  for (int i = 0; choices && i < count; i++) choices[i] = (Choice){ckpt_schedule_name(i), i};
  const bool read = pool_check(&pool, error) &&
                    case_value_choice(case_value_or(file, "CHECKPOINT", "schedule", "mixed"),
                                      choices, schedule, error);
  pool_free(&pool);
  return read;
}

bool checkpoint_reaches_disk(ckpt_strategy strategy) {
  return strategy == CKPT_TWOLEVEL || strategy == CKPT_RESILIENT;
}

bool checkpoint_needs_step_count(ckpt_strategy strategy) {
  return strategy == CKPT_OFFLINE || strategy == CKPT_RESILIENT;
}

static CaseValue checkpoint(CaseFile *file, const char *key) {
  return case_value(file, "CHECKPOINT", key);
}

// The library takes zero for a key that is absent, or left to it.
static bool is_unset(CaseValue value) {
  return !value.text || case_value_is(value, "auto") || case_value_is(value, "none");
}

static bool read_steps(CaseValue value, int64_t *steps, Error *error) {
  return is_unset(value) || case_value_count(value, 1, LARGEST_COUNT, steps, error);
}

static bool read_bytes(CaseValue value, int64_t *bytes, Error *error) {
  double size = 0;
  if (!is_unset(value) && !case_value_size(value, &size, error)) return false;
  *bytes = size > 0 ? (int64_t)fmin(fmax(size, 1), 0x1p62) : 0;
  return true;
}

static bool read_method(CaseFile *file, ckpt_options *options, Error *error) {
  int strategy = 0, schedule = 0, compression = 0;
  if (!case_value_choice(checkpoint(file, "strategy"), STRATEGIES, &strategy, error) ||
      !read_schedule(file, &schedule, error) ||
      !case_value_choice(checkpoint(file, "compression"), COMPRESSIONS, &compression, error))
    return false;
  options->strategy = (ckpt_strategy)strategy;
  options->schedule = (ckpt_schedule)schedule;
  options->compression = (ckpt_compression)compression;
  return true;
}

static bool read_memory(CaseFile *file, ckpt_options *options, Error *error) {
  const CaseValue memory = checkpoint(file, "memory");
  if (is_unset(memory))
    return case_value_count(checkpoint(file, "snapshots"), 1, LARGEST_COUNT, &options->snapshots,
                            error);
  if (case_file_has(file, "CHECKPOINT", "snapshots"))
    return case_value_refuse(
        memory, error, "give either it or 'snapshots'; --set CHECKPOINT.snapshots= removes that");
  return read_bytes(memory, &options->memory, error);
}

static bool read_distances(CaseFile *file, ckpt_options *options, Error *error) {
  const CaseValue longest = checkpoint(file, "maxStride");
  if (!read_steps(checkpoint(file, "stride"), &options->stride, error) ||
      !read_steps(checkpoint(file, "minStride"), &options->min_stride, error) ||
      !read_steps(longest, &options->max_stride, error) ||
      !read_steps(checkpoint(file, "maxDistance"), &options->max_distance, error) ||
      !read_steps(checkpoint(file, "adjointInterval"), &options->adjoint_interval, error))
    return false;
  return !options->max_stride || options->max_stride >= options->min_stride ||
         case_value_refuse(longest, error, "must be at least minStride, which is %" PRId64,
                           options->min_stride);
}

static bool read_tiers(CaseFile *file, ckpt_options *options, Error *error) {
  const CaseValue directory = checkpoint(file, "directory"), archive = checkpoint(file, "archive");
  const CaseValue bandwidth = checkpoint(file, "bandwidth");
  return (!directory.text || case_value_path(directory, &options->directory, error)) &&
         (case_value_is(archive, "none") || case_value_path(archive, &options->archive, error)) &&
         (case_value_is(bandwidth, "none") ||
          case_value_rate(bandwidth, &options->bandwidth, error)) &&
         read_bytes(checkpoint(file, "diskLimit"), &options->disk_limit, error);
}

static bool read_tape(CaseFile *file, ckpt_options *options, Error *error) {
  int tape = 0, precision = 0;
  if (!case_value_choice(checkpoint(file, "tape"), TAPES, &tape, error) ||
      !case_value_choice(checkpoint(file, "tapePrecision"), PRECISIONS, &precision, error))
    return false;
  options->tape = (ckpt_tape)tape;
  options->tape_precision = (ckpt_precision)precision;
  return true;
}

static bool read_layout(CaseFile *file, ckpt_options *options, Error *error) {
  int64_t levels = 0, ranks = 0;
  if (!case_value_count(checkpoint(file, "levels"), 2, 3, &levels, error) ||
      !case_value_count(checkpoint(file, "ranksPerFile"), 1, INT32_MAX, &ranks, error))
    return false;
  options->levels = (int)levels;
  options->ranks_per_file = (int)ranks;
  return levels == 2 || options->archive ||
         case_value_refuse(checkpoint(file, "levels"), error,
                           "three levels need an 'archive', a folder that outlasts the job");
}

bool checkpoint_read(CaseFile *file, ckpt_options *options, Error *error) {
  *options = ckpt_default_options();
  return read_method(file, options, error) && read_memory(file, options, error) &&
         read_distances(file, options, error) && read_tiers(file, options, error) &&
         read_tape(file, options, error) && read_layout(file, options, error);
}

static bool check_step_count(const Settings *settings, Error *error) {
  const Stepping *stepping = &settings->stepping;
  const ckpt_options *options = &settings->checkpoint;
  const int64_t steps = stepping_known_steps(stepping);
  if (checkpoint_needs_step_count(options->strategy) && steps < 0)
    return case_value_refuse(
        checkpoint(settings->file, "strategy"), error,
        "'%s' needs the step count ahead, which is unknown with %s; use 'twolevel'",
        checkpoint_strategy_name(options->strategy),
        stepping->stop == STOP_WHEN_STEADY ? "stopAt = steady" : "variableDt and endTime");
  if (options->strategy != CKPT_RESILIENT || !options->max_distance || options->memory) return true;
  const int64_t least = (steps + options->snapshots - 1) / options->snapshots;
  return options->max_distance >= least ||
         case_value_refuse(checkpoint(settings->file, "maxDistance"), error,
                           "must be at least %" PRId64 ", for %" PRId64
                           " snapshots to span %" PRId64 " steps",
                           least, options->snapshots, steps);
}

// A case that has no gradient and says nothing of checkpoints is printed without them.
bool settings_read_checkpoint(Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  settings->checkpoint = ckpt_default_options();
  if (!settings->has_objective && !case_file_has(file, "CHECKPOINT", NULL)) return true;
  return checkpoint_read(file, &settings->checkpoint, error) &&
         (!settings->has_objective || settings->goal.steady || check_step_count(settings, error));
}
