// The summary's section on the check of a gradient.
#include <math.h>
#include <string.h>

#include "app/json.h"
#include "app/results/summary.h"

static void set_distance(json_t *object, Distance distance) {
  json_set_real(object, "l2", distance.plain);
  json_set_real(object, "projected", distance.projected);
}

static const char *const VERDICTS[] = {
    [VERDICT_RIGHT] = "passed", [VERDICT_WRONG] = "failed", [VERDICT_UNRESOLVED] = "unresolved"};

bool summary_has_verdict(const Summary *summary, Verdict verdict) {
  return !strcmp(json_text_at(json_object_get(summary->root, "check"), "verdict"),
                 VERDICTS[verdict]);
}

double summary_zero_bound(const Summary *summary, const char *control) {
  const json_t *controls = json_object_get(json_object_get(summary->root, "check"), "controls");
  const json_t *bound = json_object_get(json_object_get(controls, control), "zero_within");
  return bound ? json_number_value(bound) : NAN;
}

static const char *const FLAWS[] = {
    [SLOPE_KINK] = "kink", [SLOPE_JUMP] = "jump", [SLOPE_ERRATIC] = "erratic"};

static void set_direction(json_t *object, const CheckedDirection *row) {
  json_set_text(object, "name", row->name);
  json_set_real(object, "differences", row->differences.value);
  json_set_real(object, "adjoint", row->adjoint);
  json_set_real(object, "uncertainty", row->differences.uncertainty);
  json_set_real(object, "distance", row->differences.distance);
}

static void set_control_check(json_t *object, const Check *check, const ControlCheck *found) {
  json_set_text(object, "verdict", VERDICTS[check_control_verdict(check, found)]);
  json_set_real(object, "relative_error", found->relative_error);
  if (found->zero) json_set_real(object, "zero_within", found->bound);
  if (found->flaw) json_set_text(object, "no_derivative", FLAWS[found->flaw->kind]);
  json_set_count(object, "runs", found->runs);
  if (check->continuous) set_distance(json_section(object, "from_discrete"), found->from_discrete);
  for (int i = 0; i < found->direction_count; i++)
    set_direction(json_append(object, "directions", json_object()), &found->directions[i]);
}

void summary_add_check(Summary *summary, const Check *check) {
  json_t *root = json_section(summary->root, "check"), *taylor = json_array();
  json_set_text(root, "verdict", VERDICTS[check_verdict(check)]);
  json_set_real(root, "relative_error", check_relative_error(check));
  json_set_real(root, "taylor_order", check->taylor_order);
  if (!check->gradient->steady) json_set_real(root, "dot_product", check->dot_product);
  if (check->continuous)
    set_distance(json_section(root, "from_discrete"), check_distance_from_discrete(check));
  if (check->pointwise) set_distance(json_section(root, "from_pointwise"), check->from_pointwise);
  for (const ControlCheck *found = check->controls; found < check->controls + check->control_count;
       found++)
    set_control_check(json_section(json_section(root, "controls"), found->control->name), check,
                      found);
  for (int i = 0; i < TAYLOR_ROWS; i++)
    json_array_append_new(taylor, json_pack("{sf sf}", "distance", check->taylor[i].distance,
                                            "remainder", check->taylor[i].remainder));
  json_object_set_new(root, "taylor", taylor);
}
