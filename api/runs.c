// The calls that run a case's flow: nekadj_run, nekadj_gradient, nekadj_tangent and nekadj_steady.
#include "adjoint/gradient/directional.h"
#include "api/monitor.h"
#include "base/clock.h"
#include "lib/case/settings_controls.h"

typedef bool Solve(Call *call, Monitor *monitor, Error *error);

static bool has_objective(const Call *call) {
  return call->request.objective || call->flow->model.settings->has_objective;
}

// Before a reverse sweep or a tangent takes the state elsewhere.
static bool add_solution(Call *call, const Monitor *monitor, Error *error) {
  const Model *model = &call->flow->model;
  const Task *task = call->flow->task;
  const Sweep *sweep = &task->sweep;
  Datasets list = {.pool = &call->result->pool};
  datasets_add_solution(&list, &model->settings->output, sweep->flow, &sweep->state.parts);
  datasets_add_means(&list, sweep);
  result_take_datasets(call->result, &model->points, &list);
  if (task->gradient->design->reaches & REACHES_MESH) result_add_mesh(call->result, &model->points);
  monitor_add_history(monitor);
  return callback_check_end(&task->callback, sweep->state.clock.step, error);
}

static void add_objective(const Call *call) {
  nekadj_result *result = call->result;
  const Task *task = call->flow->task;
  const Objective *objective = task->gradient->objective;
  result_add_number(result, "objective",
                    call->request.objective ? callback_total(&task->callback) : objective->value);
  for (int i = 0; i + 1 < objective->count; i++)
    result_add_number(result, result_name(result, "terms", objective->design->goal.terms[i].name),
                      objective->values[i]);
}

static bool add_gradient(Call *call, Error *error) {
  nekadj_result *result = call->result;
  const Gradient *gradient = call->flow->task->gradient;
  const Design *design = gradient->design;
  const Mesh *mesh = design->flow->space->mesh;
  Datasets list = {.pool = &result->pool};
  for (int i = 0; i < design->goal.control_count; i++) {
    const Control *control = &design->goal.controls[i];
    const double *part = design_part(design, gradient->result, i);
    const char *name = result_name(result, "gradient", control->name);
    if (control_is_field(control))
      datasets_add_field(&list, FIELD_GRADIENT, control->name, design_field(design, i), part);
    else if (control->signal)
      result_add_list(result, name, design_part_size(design, i), part, 1);
    else
      result_add_number(result, name, *part);
  }
  if (!datasets_add_normal(&list, design, gradient->result, error)) return false;
  result_take_datasets(result, &call->flow->model.points, &list);
  case_formulas_warn_of_kinks(call->flow->model.settings->file, mesh->comm, &call->flow->log);
  return true;
}

static bool solve_run(Call *call, Monitor *monitor, Error *error) {
  Task *task = call->flow->task;
  return objective_run(task->gradient->objective, &task->sweep, error) &&
         add_solution(call, monitor, error);
}

static bool solve_gradient(Call *call, Monitor *monitor, Error *error) {
  Gradient *gradient = call->flow->task->gradient;
  const double start = clock_seconds();
  if (!gradient_forward(gradient, error)) return false;
  result_add_number(call->result, "seconds/forward", clock_seconds() - start);
  if (!add_solution(call, monitor, error)) return false;
  const double turn = clock_seconds();
  if (!gradient_reverse(gradient, error)) return false;
  result_add_number(call->result, "seconds/reverse", clock_seconds() - turn);
  return add_gradient(call, error);
}

static bool take_direction(Call *call, double **direction, Error *error) {
  const Task *task = call->flow->task;
  const Design *design = task->gradient->design;
  *direction = pool_doubles(&call->pool, design->size);
  if (!pool_agree(&call->pool, call->flow->team.active, error)) return false;
  for (int i = 0; i < call->request.direction_count; i++) {
    const nekadj_array *array = &call->request.direction[i];
    const int control = settings_find_control(task->model->settings, array->name);
    if (!directional_accepts(design, control, error) ||
        !task_take_part(task, control, array, design_part(design, *direction, control), error))
      return false;
  }
  return true;
}

static bool solve_tangent(Call *call, Monitor *monitor, Error *error) {
  Task *task = call->flow->task;
  Objective *objective = task->gradient->objective;
  double *direction = NULL, derivative = 0;
  if (!take_direction(call, &direction, error) || !solve_run(call, monitor, error) ||
      !objective_select(objective, objective->count - 1, error))
    return false;
  TangentRun run;
  bool followed = tangent_run_init(&run, &task->sweep, objective, error);
  run.watch = monitor->watch;
  followed = followed && directional_follow(&run, direction, &derivative, error);
  if (followed) {
    Datasets list = {.pool = &call->result->pool};
    datasets_add_fields(&list, "tangent", task->sweep.flow->operators, run.tangent->state.values);
    result_take_datasets(call->result, &task->model->points, &list);
    if (has_objective(call)) result_add_number(call->result, "derivative", derivative);
  }
  tangent_run_free(&run);
  return followed;
}

static bool solve_steady(Call *call, Monitor *monitor, Error *error) {
  Task *task = call->flow->task;
  const Steady *steady = task->steady;
  if (!gradient_forward(task->gradient, error) || !sweep_begin(&task->sweep, error)) return false;
  warnings_see_newton(&call->flow->log, &task->model->settings->problem, steady->limits,
                      steady->progress);
  result_add_number(call->result, "residual", steady->progress.residual);
  result_add_number(call->result, "iterations", (double)steady->progress.iterations);
  return add_solution(call, monitor, error) &&
         (!has_objective(call) ||
          (gradient_reverse(task->gradient, error) && add_gradient(call, error)));
}

// The derivatives call a caller's objective themselves. If none follows, the first sweep does.
static bool watch_solve(Call *call, Solve *solve, Error *error) {
  const Model *model = &call->flow->model;
  Task *task = call->flow->task;
  const bool own = call->request.objective != NULL;
  if (!own && !simulation_check_ratios(&model->simulation, model->settings,
                                       task->gradient->design->initial, false, error))
    return false;
  Monitor monitor;
  const bool solved =
      monitor_start(&monitor, call, own && solve == solve_run ? &task->callback : NULL, error) &&
      solve(call, &monitor, error);
  monitor_stop(&monitor);
  if (solved && has_objective(call)) add_objective(call);
  return solved;
}

static bool work_run(Call *call, Error *error) {
  return watch_solve(call, solve_run, error);
}

// A sweep that fails leaves its checkpoints half done, so the next starts with new ones.
static bool work_gradient(Call *call, Error *error) {
  Gradient *gradient = call->flow->task->gradient;
  ckpt_options options;
  if (!has_objective(call))
    return case_file_refuse(call->flow->model.settings->file, "OBJECTIVE", NULL, error,
                            "a gradient needs an [OBJECTIVE], or an objective in the call");
  if (!gradient->trajectory.checkpoints && !(case_checkpoints(call->flow, &options, error) &&
                                             gradient_keep_states(gradient, options, error)))
    return false;
  if (watch_solve(call, solve_gradient, error)) return true;
  trajectory_free(&gradient->trajectory);
  return false;
}

static bool work_tangent(Call *call, Error *error) {
  if (call->request.direction_count == 0)
    return error_set(error, ERROR_INPUT, "the tangent needs a direction: a change of some control");
  return watch_solve(call, solve_tangent, error);
}

static bool work_steady(Call *call, Error *error) {
  if (call->request.objective && call->request.objective->summed)
    return error_set(error, ERROR_INPUT, "a steady flow has no steps to sum an objective over");
  return watch_solve(call, solve_steady, error);
}

nekadj_status nekadj_run(nekadj_case *flow, int count, const nekadj_array *controls,
                         const nekadj_objective *objective, nekadj_result **result) {
  const Request request = {count, controls, objective, .adjoint = ADJOINT_UNUSED};
  return case_call((Call){flow, .request = request}, NEEDS_RUN, work_run, result);
}

nekadj_status nekadj_gradient(nekadj_case *flow, int count, const nekadj_array *controls,
                              const nekadj_objective *objective, nekadj_result **result) {
  const Request request = {count, controls, objective, .adjoint = ADJOINT_AS_GIVEN};
  return case_call((Call){flow, .request = request}, NEEDS_RUN, work_gradient, result);
}

nekadj_status nekadj_tangent(nekadj_case *flow, int count, const nekadj_array *controls,
                             const nekadj_objective *objective, int direction_count,
                             const nekadj_array *direction, nekadj_result **result) {
  const Request request = {count, controls, objective, direction_count, direction, ADJOINT_EXACT};
  return case_call((Call){flow, .request = request}, NEEDS_RUN, work_tangent, result);
}

nekadj_status nekadj_steady(nekadj_case *flow, int count, const nekadj_array *controls,
                            const nekadj_objective *objective, nekadj_result **result) {
  const Request request = {count, controls, objective, .adjoint = ADJOINT_AS_GIVEN};
  return case_call((Call){flow, .request = request}, NEEDS_STEADY, work_steady, result);
}
