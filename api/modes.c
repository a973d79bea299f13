// The calls that linearize about a case's initial field: nekadj_eigen and nekadj_growth.
#include "api/case.h"
#include "lib/modes/eigen_analysis.h"
#include "lib/modes/growth_analysis.h"

// An analysis changes its flow's steps and tolerances, so it has a flow and a sweep of its own.
typedef struct {
  Flow flow;
  Sweep sweep;
} Base;

static bool poll_state(void *watch, const Sweep *sweep, Error *error) {
  (void)sweep;
  return watch_poll(watch, error);
}

// A run that repeats is about a base that should be steady or periodic.
static bool linearize(Call *call, Modal *modal, Base *base, Workspace workspace, bool repeats,
                      Error *error) {
  nekadj_case *flow = call->flow;
  const Design *design = flow->task->gradient->design;
  ckpt_options checkpoints = {0};
  if (!modal_check_footprint(modal, flow->team.active, workspace, error)) return false;
  modal->watch = case_watch(flow);
  modal->parts.pool = &call->pool;
  sweep_init(&base->sweep, &call->pool, &base->flow);
  base->sweep.observer = (SweepObserver){poll_state, &modal->watch};
  if (!pool_agree(&call->pool, flow->team.active, error) ||
      !sweep_reset(&base->sweep, design->initial, error) ||
      !modal_take_base(modal, &base->flow, &base->sweep, design->initial, repeats, error) ||
      (modal->evolving && !case_checkpoints(flow, &checkpoints, error)) ||
      !modal_linearize(modal, repeats, checkpoints, error))
    return false;
  result_add_number(call->result, "base_residual", modal->residual);
  result_add_number(call->result, "horizon", modal->horizon);
  if (design->reaches & REACHES_MESH) result_add_mesh(call->result, &flow->model.points);
  return true;
}

static void add_side(nekadj_result *result, const Spectrum *spectrum, Side side) {
  const char *const *keys = EIGEN_NAMES[side].keys;
  const size_t count = spectrum->progress.found[side];
  double *eigenvalues = result_add(result, (nekadj_array){keys[0], 2, {count, 2}, NULL}, false);
  double *multipliers = result_add(result, (nekadj_array){keys[1], 2, {count, 2}, NULL}, false);
  double *residuals = result_add(result, (nekadj_array){keys[2], 1, {count}, NULL}, false);
  for (size_t i = 0; eigenvalues && multipliers && residuals && i < count; i++) {
    const Eigenmode *mode = &spectrum->modes[side][i];
    ((double complex *)eigenvalues)[i] = mode->eigenvalue;
    ((double complex *)multipliers)[i] = spectrum_multiplier(spectrum, mode);
    residuals[i] = mode->residual;
  }
}

static bool work_eigen(Call *call, Error *error) {
  nekadj_case *flow = call->flow;
  Base base = {.flow = flow->model.simulation.flow};
  EigenAnalysis analysis = {0};
  const bool read =
      eigen_analysis_read(&analysis, flow->model.settings, &base.flow.stepping, &flow->log, error);
  const bool found =
      error_agree(flow->team.active, read, error) &&
      linearize(call, &analysis.modal, &base, eigen_analysis_workspace(&analysis), true, error) &&
      eigen_analysis_prepare(&analysis, error) && eigen_analysis_find(&analysis, error);
  if (found) {
    Datasets list = {.pool = &call->result->pool};
    eigen_analysis_add_fields(&analysis, &list);
    result_take_datasets(call->result, &flow->model.points, &list);
    for (Side side = SIDE_DIRECT; (int)side < analysis.spectrum.sides; side++)
      add_side(call->result, &analysis.spectrum, side);
  }
  eigen_analysis_free(&analysis);
  modal_free(&analysis.modal);
  return found;
}

static void add_growths(nekadj_result *result, const Growth *growth) {
  const size_t count = growth->found;
  double *growths = result_add(result, (nekadj_array){"growths", 1, {count}, NULL}, false);
  double *residuals = result_add(result, (nekadj_array){"residuals", 1, {count}, NULL}, false);
  for (size_t i = 0; growths && residuals && i < count; i++) {
    growths[i] = growth->modes[i].growth;
    residuals[i] = growth->modes[i].residual;
  }
}

static bool work_growth(Call *call, Error *error) {
  nekadj_case *flow = call->flow;
  Base base = {.flow = flow->model.simulation.flow};
  GrowthAnalysis analysis = {0};
  const bool read = growth_analysis_read(&analysis, flow->model.settings, &flow->log, error);
  const bool found =
      error_agree(flow->team.active, read, error) &&
      linearize(call, &analysis.modal, &base, growth_analysis_workspace(&analysis), false, error) &&
      growth_analysis_prepare(&analysis, error) && growth_analysis_find(&analysis, error);
  if (found) {
    Datasets list = {.pool = &call->result->pool};
    growth_analysis_add_fields(&analysis, &list);
    result_take_datasets(call->result, &flow->model.points, &list);
    add_growths(call->result, &analysis.growth);
  }
  modal_free(&analysis.modal);
  return found;
}

nekadj_status nekadj_eigen(nekadj_case *flow, int count, const nekadj_array *controls,
                           nekadj_result **result) {
  const Request request = {count, controls, .adjoint = ADJOINT_UNUSED};
  return case_call((Call){flow, .request = request}, NEEDS_RUN, work_eigen, result);
}

nekadj_status nekadj_growth(nekadj_case *flow, int count, const nekadj_array *controls,
                            nekadj_result **result) {
  const Request request = {count, controls, .adjoint = ADJOINT_UNUSED};
  return case_call((Call){flow, .request = request}, NEEDS_RUN, work_growth, result);
}
