#include "app/settings_parts.h"

static const Choice OBJECTIVES[] = {
    {"energy", OBJECTIVE_ENERGY},        {"energyRatio", OBJECTIVE_ENERGY_RATIO},
    {"dissipation", CHOICE_UNSUPPORTED}, {"tracking", CHOICE_UNSUPPORTED},
    {"force", CHOICE_UNSUPPORTED},       {NULL, 0}};
static const Choice METHODS[] = {
    {"discrete", ADJOINT_DISCRETE}, {"continuous", ADJOINT_CONTINUOUS}, {NULL, 0}};
static const Choice CONTROLS[] = {{"initial", 0},
                                  {"force", CHOICE_UNSUPPORTED},
                                  {"boundary", CHOICE_UNSUPPORTED},
                                  {"viscosity", CHOICE_UNSUPPORTED},
                                  {NULL, 0}};
static const Choice STRATEGIES[] = {
    {"twolevel", CKPT_TWOLEVEL},    {"offline", CKPT_OFFLINE},         {"all", CKPT_ALL},
    {"online", CHOICE_UNSUPPORTED}, {"resilient", CHOICE_UNSUPPORTED}, {NULL, 0}};
static const Choice SCHEDULES[] = {
    {"revolve", CKPT_REVOLVE}, {"mixed", CHOICE_UNSUPPORTED}, {NULL, 0}};

static bool read_objective(CaseFile *file, Goal *goal, Error *error) {
  int objective = 0;
  if (!case_value_choice(case_value(file, "OBJECTIVE", "type"), OBJECTIVES, &objective, error))
    return false;
  goal->objective = (ObjectiveKind)objective;
  return true;
}

static bool read_adjoint(CaseFile *file, Goal *goal, Error *error) {
  int method = 0, count = 0, control = 0;
  const CaseValue *controls = NULL;
  if (!case_value_choice(case_value(file, "ADJOINT", "method"), METHODS, &method, error) ||
      !case_value_list(case_value(file, "ADJOINT", "controls"), &count, &controls, error))
    return false;
  goal->method = (AdjointMethod)method;
  for (int i = 0; i < count; i++) {
    if (case_file_parameter(file, controls[i].text))
      return case_value_refuse(controls[i], error,
                               "a parameter ('%s') as a control is not supported by this version",
                               controls[i].text);
    if (!case_value_choice(controls[i], CONTROLS, &control, error)) return false;
  }
  return true;
}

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
      !case_value_choice(checkpoint(file, "schedule"), SCHEDULES, &schedule, error))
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

// Without an objective the other two sections have no effect, but must still make sense.
bool settings_read_gradient(Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  const bool wanted = case_file_has(file, "OBJECTIVE", NULL);
  settings->has_objective = wanted;
  settings->checkpoint = ckpt_default_options();
  settings->checkpoint.directory = NULL;
  if (wanted && !read_objective(file, &settings->goal, error)) return false;
  if ((wanted || case_file_has(file, "ADJOINT", NULL)) &&
      !read_adjoint(file, &settings->goal, error))
    return false;
  if ((wanted || case_file_has(file, "CHECKPOINT", NULL)) &&
      !read_checkpoint(file, &settings->checkpoint, error))
    return false;
  return !wanted || check_offline(settings, error);
}
