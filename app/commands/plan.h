// The predictions of `nekadj plan`: what a run would cost with its own checkpointing and with
// every other, and which to choose. Nothing here is collective.
#ifndef NEKADJ_APP_COMMANDS_PLAN_H
#define NEKADJ_APP_COMMANDS_PLAN_H

#include <jansson.h>
#include <nekadj/checkpoint.h>

#include "base/log.h"

typedef struct {
  ckpt_options options;
  ckpt_workload workload;
  int machine_ranks; // the most on one machine; zero if that is unknown
  bool forward_only;
  bool steps_estimated;  // only the run can tell their number
  double replay_seconds; // less than a first step, which is also measured and checked
  double other_seconds;  // the set-up, and writing the results
  double solver_bytes;   // on the largest rank, without checkpoints; zero if it is unknown
} Plan;

// Makes the prediction that docs/reference/plan.md describes, for the caller to release. Fails if
// the plan's own options cannot work.
bool plan_predict(const Plan *plan, json_t **prediction, Error *error);

// Prints a prediction for people to read.
void plan_print(const json_t *prediction, Log *log);

#endif
