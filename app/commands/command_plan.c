// nekadj plan CASE.par, and nekadj plan NUMBERS
#include <math.h>

#include "app/commands/plan_case.h"
#include "app/json.h"
#include "io/case/case_value.h"
#include "lib/case/settings_checkpoint.h"

enum { QUICK_STEPS = 10000000 }; // a few seconds' worth

// The numbers are read as a case's are, with the option for a key.
static CaseValue number(CaseFile *file, const Options *options, PlanNumber which,
                        const char *fallback) {
  const char *text = options->numbers[which];
  return (CaseValue){file, "", NUMBER_OPTIONS[which], text ? text : fallback};
}

static bool read_size(CaseValue value, int64_t *size, Error *error) {
  double bytes = 0;
  if (!case_value_size(value, &bytes, error)) return false;
  if (bytes > 1e15) return case_value_refuse(value, error, "must be at most 1000TB");
  *size = (int64_t)ceil(bytes);
  return true;
}

static bool read_workload(CaseFile *file, const Options *options, ckpt_workload *workload,
                          Error *error) {
  const CaseValue size = number(file, options, NUMBER_SIZE, "1GB");
  const CaseValue tape = number(file, options, NUMBER_TAPE_SIZE, size.text);
  const CaseValue step = number(file, options, NUMBER_STEP_TIME, "1");
  const CaseValue bandwidth = number(file, options, NUMBER_BANDWIDTH, NULL);
  workload->reruns = options->rerun;
  workload->open_ended = options->open_ended;
  if (!read_size(size, &workload->snapshot_bytes, error) ||
      !read_size(tape, &workload->tape_bytes, error))
    return false;
  if (workload->tape_bytes > workload->snapshot_bytes)
    return case_value_refuse(tape, error, "must not exceed --size");
  workload->roundable_bytes = workload->tape_bytes;
  return case_value_positive(step, &workload->step_seconds, error) &&
         case_value_positive(number(file, options, NUMBER_ADJOINT_TIME, step.text),
                             &workload->adjoint_step_seconds, error) &&
         (!bandwidth.text || case_value_rate(bandwidth, &workload->bandwidth, error));
}

// The other keys of [CHECKPOINT] come through --set.
static bool read_numbers(CaseFile *file, const Options *options, Plan *plan, Error *error) {
  const CaseValue snapshots = number(file, options, NUMBER_SNAPSHOTS, NULL);
  if (!checkpoint_read(file, &plan->options, error) ||
      !read_workload(file, options, &plan->workload, error))
    return false;
  plan->replay_seconds = plan->workload.step_seconds;
  if (snapshots.text && plan->options.memory)
    return case_value_refuse(snapshots, error, "give either it or CHECKPOINT.memory");
  return !snapshots.text ||
         case_value_count(snapshots, 1, LARGEST_COUNT, &plan->options.snapshots, error);
}

static bool report(const Job *job, const Plan *plan, Error *error) {
  if (!job->log->speaks) return true;
  if (plan->workload.steps > QUICK_STEPS && !plan->forward_only)
    log_warning(job->log,
                "a plan goes through every step of every schedule, so %.3g steps take a while",
                (double)plan->workload.steps);
  json_t *prediction = NULL;
  const bool predicted = plan_predict(plan, &prediction, error);
  if (predicted && job->options->json)
    (void)json_print(prediction, stdout);
  else if (predicted)
    plan_print(prediction, job->log);
  json_decref(prediction);
  return predicted;
}

bool command_plan(const Job *job, Error *error) {
  const Options *options = job->options;
  CaseFile *file = NULL;
  Plan plan = {0};
  bool read = case_file_parse("nekadj plan", "", 0, job->settings ? 0 : options->override_count,
                              options->overrides, &file, error);
  if (read && options->numbers[NUMBER_STEPS])
    read = case_value_count(number(file, options, NUMBER_STEPS, NULL), 1, LARGEST_COUNT,
                            &plan.workload.steps, error);
  read = read && (job->settings || read_numbers(file, options, &plan, error));
  const bool planned = error_agree(job->comm, read, error) &&
                       (!job->settings || plan_measure(job, &plan, error)) &&
                       error_agree(job->comm, report(job, &plan, error), error);
  case_file_destroy(&file);
  return planned;
}
