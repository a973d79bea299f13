// nekadj check CASE.par
#include <math.h>

#include "adjoint/controls/volume_methods.h"
#include "adjoint/verify/check.h"
#include "app/commands/autosave.h"
#include "lib/case/footprint.h"

// --pointwise runs the case twice for each nodal value.
static const double MAX_POINTWISE_POINTS = 20000;

static bool accepts(const Job *job, Error *error) {
  const Settings *settings = job->settings;
  if (!settings->has_objective)
    return case_file_refuse(settings->file, "OBJECTIVE", "type", error,
                            "there is no gradient to check: the case has no [OBJECTIVE]");
  if (job->options->pointwise && goal_find_control(&settings->goal, &INITIAL_CONTROL) < 0)
    return case_file_refuse(
        settings->file, "ADJOINT", "controls", error,
        "--pointwise differences the initial field, which is not among the controls");
  const double points = simulation_points(settings);
  return !job->options->pointwise || points <= MAX_POINTWISE_POINTS ||
         case_file_refuse(settings->file, "MESH", "elements", error,
                          "--pointwise runs the case twice for every nodal value, so it takes at "
                          "most %.0f points; this mesh has %.0f",
                          MAX_POINTWISE_POINTS, points);
}

// The differences fill four changes, and the dot-product test has two fields. The
// check has a state of its own, and a tangent.
static Workspace workspace_of(const Goal *goal) {
  return (Workspace){.velocities = 4 * goal_field_count(goal) + 2,
                     .states = 2,
                     .tangents = 1,
                     .second_gradient = goal->method == ADJOINT_CONTINUOUS,
                     .purpose = "the check"};
}

static void print_finding(const ControlCheck *found, Log *log) {
  const Slope *flaw = found->flaw;
  if (found->zero)
    log_line(log, "  both are zero to within %.1e, after %d runs", found->bound, found->runs);
  else if (!flaw)
    log_line(log, "  relative error %.1e, with differences over %.1e%s, after %d runs",
             found->relative_error, found->distance,
             found->directions[0].differences.side ? " to one side" : "", found->runs);
  else if (flaw->kind == SLOPE_KINK)
    log_line(log, "  a kink: the slope is %.3e below the value, and %.3e above it",
             flaw->value - flaw->kink, flaw->value + flaw->kink);
  else if (flaw->kind == SLOPE_JUMP)
    log_line(log, "  a jump: the objective changes at once, within %.1e", flaw->distance);
  else
    log_line(log, "  the differences converge at no distance, after %d runs", found->runs);
}

static bool try_control(Check *check, int control, Log *log, Error *error) {
  const ControlCheck *found = &check->controls[control];
  const bool projected = check->continuous && control_is_field(found->control) &&
                         found->control->field == FIELD_VELOCITY &&
                         found->control->type->methods->project == control_volume_project;
  if (!control_is_number(found->control))
    log_line(log, "\nderivatives by %s, along %sdirections of unit norm", found->control->name,
             projected ? "divergence-free " : "");
  else
    log_line(log, "\nderivative by %s", found->control->name);
  if (!check_directions(check, control, error)) return false;
  log_line(log, "  %-9s %20s %20s %12s", "direction", "central differences", "adjoint",
           "uncertainty");
  for (const CheckedDirection *row = found->directions;
       row < found->directions + found->direction_count; row++)
    log_line(log, "  %-9s %20.11e %20.11e %12.1e", row->name, row->differences.value, row->adjoint,
             row->differences.uncertainty);
  print_finding(found, log);
  return true;
}

static bool try_directions(Check *check, Log *log, Error *error) {
  for (int i = 0; i < check->control_count; i++)
    if (!try_control(check, i, log, error)) return false;
  return true;
}

static bool try_taylor(Check *check, Log *log, Error *error) {
  log_line(log, "\nTaylor remainder along the gradient, which falls at order 2 if it is exact");
  if (!check_taylor(check, error)) return false;
  log_line(log, "  %-9s %10s %6s", "distance", "remainder", "order");
  for (const TaylorRow *row = check->taylor; row < check->taylor + TAYLOR_ROWS; row++) {
    char order[16] = "";
    if (isfinite(row->order)) snprintf(order, sizeof order, " %6.2f", row->order);
    log_line(log, "  %-9.2e %10.2e%s", row->distance, row->remainder, order);
  }
  return true;
}

static void print_distance(Log *log, const char *from, Distance distance) {
  log_line(log, "\ndistance from %s, relative, in L2\n  %.1e; of the divergence-free parts, %.1e",
           from, distance.plain, distance.projected);
}

static bool try_discrete(Run *run, Check *check, Error *error) {
  if (run->steady) return true;
  Log *log = run->job->log;
  Gradient *discrete = NULL;
  Goal goal = run->goal;
  goal.method = ADJOINT_DISCRETE;
  const bool compared =
      (!check->continuous ||
       (run_create_gradient(run, &check->sweep, goal, &discrete, error) &&
        gradient_forward(discrete, error) && gradient_reverse(discrete, error))) &&
      check_against_discrete(check, discrete ? discrete : run->gradient, error);
  gradient_destroy(&discrete);
  if (!compared) return false;
  if (check->continuous)
    print_distance(log, "the discrete gradient", check_distance_from_discrete(check));
  log_line(log, "\ndot-product test of the tangent and the discrete adjoint\n  relative gap %.1e",
           check->dot_product);
  return true;
}

static bool try_pointwise(Run *run, Check *check, Error *error) {
  if (!run->job->options->pointwise) return true;
  if (!check_pointwise(check, error)) return false;
  print_distance(run->job->log, "the differences of every nodal value", check->from_pointwise);
  datasets_add(&run->datasets,
               (Dataset){FIELD_GRADIENT_DIFFERENCES, DATASET_VELOCITY, check->pointwise, 1, NULL});
  return true;
}

static bool withhold_verdict(const Check *check, const ControlCheck *culprit, Error *error) {
  const char *name = culprit->control->name;
  const Slope *flaw = culprit->flaw;
  if (!flaw)
    return error_set(
        error, ERROR_RUN,
        "no verdict: the finite differences are %.1e from the gradient, but uncertain "
        "by %.1e; the objective depends too weakly, or too wildly, on the control '%s'",
        culprit->relative_error, culprit->uncertainty, name);
  if (flaw->kind != SLOPE_ERRATIC)
    return error_set(error, ERROR_RUN,
                     "no verdict: the objective has a %s at this value of the control '%s', and so "
                     "no derivative; check at a value beside it",
                     flaw->kind == SLOPE_KINK ? "kink" : "jump", name);
  if (isnan(flaw->value))
    return error_set(error, ERROR_RUN, "no verdict: the case fails on both sides of '%s', %s", name,
                     check->setback.message);
  return error_set(error, ERROR_RUN,
                   "no verdict: the finite differences converge at no distance; the objective "
                   "depends too wildly on the control '%s'",
                   name);
}

static void print_zero(Log *log, const char *control, double bound) {
  log_line(log, "  by %s, both are zero to within %.1e", control, bound);
}

static const char *advise(const Job *job, const Check *check) {
  if (check->continuous)
    return "; the continuous adjoint improves with a smaller dt and a finer mesh, and "
           "method = discrete is exact";
  return job->settings->checkpoint.tape_precision == CKPT_SINGLE
             ? "; tapePrecision = single rounds what the adjoint reads, and double is exact"
             : "";
}

static bool judge(const Job *job, const Check *check, Error *error) {
  Log *log = job->log;
  const ControlCheck *culprit = check_culprit(check);
  switch (check_verdict(check)) {
  case VERDICT_RIGHT:
    log_line(log, "PASSED: the gradient agrees with finite differences to within %.0e",
             check->tolerance);
    for (const ControlCheck *row = check->controls; row < check->controls + check->control_count;
         row++)
      if (row->zero) print_zero(log, row->control->name, row->bound);
    return true;
  case VERDICT_UNRESOLVED:
    return withhold_verdict(check, culprit, error);
  default:
    return error_set(
        error, ERROR_GRADIENT, "FAILED: the gradient by %s is off by %.1e, and the limit is %.0e%s",
        culprit->control->name, check_worst_error(check), check->tolerance, advise(job, check));
  }
}

// Collective. A check that has finished already ends as it did then.
static bool judge_again(const Run *run, Error *error) {
  const Summary *summary = &run->summary;
  const bool wrong = summary_has_verdict(summary, VERDICT_WRONG);
  const bool passed =
      !run->folder.is_writer || summary_has_verdict(summary, VERDICT_RIGHT) ||
      error_set(error, wrong ? ERROR_GRADIENT : ERROR_RUN, "%s; see %s/summary.json",
                wrong ? "FAILED: the gradient is wrong" : "no verdict", run->folder.root);
  if (!error_agree(run->job->comm, passed, error)) return false;
  log_line(run->job->log, "PASSED: the gradient agrees with finite differences");
  const Goal *goal = &run->job->settings->goal;
  for (int i = 0; i < goal->control_count; i++) {
    const double bound = summary_zero_bound(summary, goal->controls[i].name);
    if (!isnan(bound)) print_zero(run->job->log, goal->controls[i].name, bound);
  }
  return true;
}

// The differences of a steady flow start from it.
static bool begin_check(Run *run, Autosave *autosave, Check **check, Error *error) {
  if (run->steady) steady_keep_warm_start(run->steady);
  if (!check_create(run->gradient, run->final_clock.step, run->job->options->pointwise, check,
                    error) ||
      !autosave_open(autosave, run, &(*check)->journal.parts, (Collector){0}, error))
    return false;
  const Watch watch = (*check)->journal.watch = autosave_watch(autosave);
  if (run->steady) run->steady->watch = (Watch){watch.poll, .context = watch.context};
  return true;
}

bool command_check(const Job *job, Error *error) {
  if (!accepts(job, error) ||
      !footprint_check(job->comm, job->settings, workspace_of(&job->settings->goal), error))
    return false;
  Run run;
  Autosave autosave;
  Check *check = NULL;
  bool checked = run_begin(&run, job, error) && run_solve(&run, error);
  if (run.finished_earlier) return run_end(&run, judge_again(&run, error), error);
  checked = checked && begin_check(&run, &autosave, &check, error) &&
            try_directions(check, job->log, error) && try_taylor(check, job->log, error) &&
            try_discrete(&run, check, error) && try_pointwise(&run, check, error);
  if (checked) {
    summary_add_check(&run.summary, check);
    log_line(job->log, "%s", "");
  }
  const bool passed = run_end(&run, checked, error) && check && judge(job, check, error);
  check_destroy(&check);
  return passed;
}
