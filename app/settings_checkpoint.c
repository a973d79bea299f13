#include "app/settings_parts.h"

static const Choice STRATEGIES[] = {
    {"twolevel", CKPT_TWOLEVEL},    {"offline", CKPT_OFFLINE},         {"all", CKPT_ALL},
    {"online", CHOICE_UNSUPPORTED}, {"resilient", CHOICE_UNSUPPORTED}, {NULL, 0}};
static const Choice SCHEDULES[] = {
    {"revolve", CKPT_REVOLVE}, {"mixed", CHOICE_UNSUPPORTED}, {NULL, 0}};

static CaseValue checkpoint(CaseFile *file, const char *key) {
  return case_value(file, "CHECKPOINT", key);
}

// The checkpoint library takes zero for "auto".
static bool read_stride(CaseValue value, int64_t *stride, Error *error) {
  *stride = 0;
  return case_value_is(value, "auto") || case_value_count(value, 1, LARGEST_COUNT, stride, error);
}

static bool read_disk_tier(CaseFile *file, ckpt_options *options, Error *error) {
  const CaseValue directory = checkpoint(file, "directory");
  const CaseValue bandwidth = checkpoint(file, "bandwidth");
  return read_stride(checkpoint(file, "stride"), &options->stride, error) &&
         read_stride(checkpoint(file, "minStride"), &options->min_stride, error) &&
         (!directory.text || case_value_path(directory, &options->directory, error)) &&
         (case_value_is(bandwidth, "none") ||
          case_value_rate(bandwidth, &options->bandwidth, error));
}

static bool read_checkpoint(CaseFile *file, ckpt_options *options, Error *error) {
  int strategy = 0, schedule = 0;
  if (!case_value_choice(checkpoint(file, "strategy"), STRATEGIES, &strategy, error) ||
      !case_value_choice(case_value_or(file, "CHECKPOINT", "schedule", "revolve"), SCHEDULES,
                         &schedule, error))
    return false;
  options->strategy = (ckpt_strategy)strategy;
  options->schedule = (ckpt_schedule)schedule;
  return case_value_count(checkpoint(file, "snapshots"), 1, LARGEST_COUNT, &options->snapshots,
                          error) &&
         read_disk_tier(file, options, error);
}

static bool check_offline(const Settings *settings, Error *error) {
  const Stepping *stepping = &settings->problem.stepping;
  if (settings->checkpoint.strategy != CKPT_OFFLINE || stepping_known_steps(stepping) >= 0)
    return true;
  return case_value_refuse(
      checkpoint(settings->file, "strategy"), error,
      "'offline' needs the step count ahead, which is unknown with %s; use 'twolevel'",
      stepping->stop == STOP_WHEN_STEADY ? "stopAt = steady" : "variableDt and endTime");
}

// Without an objective the section must still make sense.
bool settings_read_checkpoint(Settings *settings, Error *error) {
  settings->checkpoint = ckpt_default_options();
  settings->checkpoint.directory = NULL;
  if (!settings->has_objective && !case_file_has(settings->file, "CHECKPOINT", NULL)) return true;
  return read_checkpoint(settings->file, &settings->checkpoint, error) &&
         (!settings->has_objective || check_offline(settings, error));
}
