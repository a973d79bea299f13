#include "lib/modes/modal.h"

#include "base/vector.h"
#include "io/case/case_value.h"

enum { MAX_MODES = 64, MAX_SUBSPACE = 2000, MAX_ITERATIONS = 1000000 };

// A base is worth a warning if it changes by this share of itself in the time that it takes to
// cross the domain.
static const double UNSTEADY_SHARE = 0.02;

static const Choice BASE_FLOWS[] = {{"frozen", false}, {"evolving", true}, {NULL, 0}};

bool modal_require_steps(const Settings *settings, const char *analysis, Error *error) {
  const Stepping *stepping = &settings->stepping;
  const CaseFile *file = settings->file;
  if (stepping->variable)
    return case_file_refuse(file, "GENERAL", "variableDt", error,
                            "%s needs a fixed step: set variableDt = no", analysis);
  return stepping_known_steps(stepping) > 0 ||
         case_file_refuse(file, "GENERAL", "stopAt", error,
                          "%s needs a run of a known length, and of one step at least: stop at "
                          "numSteps or at endTime",
                          analysis);
}

static bool read_limits(CaseFile *file, int spare, KrylovLimits *limits, Error *error) {
  const CaseValue tolerance = case_value(file, "MODES", "tolerance");
  int64_t count = 0, iterations = 0;
  if (!case_value_count(case_value(file, "MODES", "count"), 1, MAX_MODES, &count, error) ||
      !case_value_count(case_value(file, "MODES", "iterations"), 1, MAX_ITERATIONS, &iterations,
                        error) ||
      !case_value_positive(tolerance, &limits->tolerance, error))
    return false;
  if (limits->tolerance >= 1)
    return case_value_refuse(tolerance, error, "it is relative, and must be below 1");
  const CaseValue given = case_value(file, "MODES", "subspace");
  const int least = arnoldi_least_subspace((int)count);
  int64_t subspace = least + spare;
  if (given.text && !case_value_count(given, least, MAX_SUBSPACE, &subspace, error)) return false;
  limits->count = (int)count;
  limits->iterations = (int)iterations;
  limits->subspace = (int)subspace;
  return true;
}

static bool read_base(Modal *modal, Error *error) {
  CaseFile *file = modal->settings->file;
  const CaseValue spanwise = case_value(file, "MODES", "spanwise");
  int evolving = 0;
  if (!case_value_choice(case_value(file, "MODES", "baseFlow"), BASE_FLOWS, &evolving, error) ||
      !case_value_number(spanwise, &modal->spanwise, error))
    return false;
  modal->evolving = evolving;
  return modal->spanwise == 0 || modal->settings->dimension == 2 ||
         case_value_refuse(spanwise, error,
                           "it gives 3D disturbances of a flow in 2D, and this mesh is in 3D");
}

bool modal_read(Modal *modal, const Settings *settings, Log *log, int spare, Error *error) {
  *modal = (Modal){.settings = settings, .log = log};
  return read_limits(settings->file, spare, &modal->limits, error) && read_base(modal, error);
}

bool modal_check_footprint(const Modal *modal, MPI_Comm comm, Workspace workspace, Error *error) {
  Settings plain = *modal->settings;
  plain.has_objective = plain.output.averages = false;
  workspace.velocities += 1 + modal->evolving;
  workspace.checkpoints = modal->evolving;
  workspace.spanwise = modal->spanwise != 0;
  workspace.purpose = "the modes and their subspace";
  if (!workspace.advice)
    workspace.advice = "lower count or subspace in [MODES], or spread the ranks over more memory";
  return footprint_check(comm, &plain, workspace, error);
}

// Takes the case's own run, as the sweep's observer sees it.
static bool run_evolving(Modal *modal, const double *values, Error *error) {
  const Flow *flow = modal->sweep->flow;
  const Space *whole = &flow->operators->whole;
  const FlowState *state = &modal->sweep->state;
  double *change = flow->work.load;
  if (!sweep_run(modal->sweep, values, error)) return false;
  vector_copy(whole->field_size, state->values, change);
  vector_add(whole->field_size, -1, values, change);
  modal->residual = space_rms(whole, change) / (state->clock.time - flow->stepping.start_time);
  return true;
}

static void warn_of_base(const Modal *modal, const double *values) {
  const Flow *flow = modal->sweep->flow;
  const double size = space_rms(&flow->operators->whole, values), residual = modal->residual;
  if (residual <= UNSTEADY_SHARE * size * jacobian_slow_rate(flow, values)) return;
  if (modal->evolving)
    log_warning(modal->log,
                "the base flow is not periodic over this run, as the RMS of u(T) - u(0) over T is "
                "%.2g; find its cycle with nekadj orbit, and end the run at its period",
                residual);
  else
    log_warning(modal->log,
                "the base flow is not steady, as the RMS of du/dt is %.2g; unless it is meant to "
                "be held so, find a steady one with nekadj steady",
                residual);
}

bool modal_take_base(Modal *modal, Flow *flow, Sweep *sweep, const double *values, bool warns,
                     Error *error) {
  modal->sweep = sweep;
  *flow = flow_tightened_for(flow, modal->limits.tolerance);
  if (!base_flow_init(&modal->base, flow, values, modal->spanwise, error) ||
      !(modal->evolving ? run_evolving(modal, values, error)
                        : sweep_begin(sweep, error) &&
                              base_flow_residual(&modal->base, &modal->residual, error)))
    return false;
  log_line(modal->log, "base flow  residual %.3e", modal->residual);
  if (warns) warn_of_base(modal, values);
  return true;
}

bool modal_linearize(Modal *modal, bool repeats, ckpt_options checkpoints, Error *error) {
  Sweep *sweep = modal->sweep;
  const int64_t steps =
      modal->evolving ? sweep->state.clock.step : stepping_known_steps(&sweep->flow->stepping);
  const LinearRunPlan plan = {steps, repeats, modal->evolving ? sweep : NULL, checkpoints,
                              &modal->watch};
  const Stepping *stepping = &sweep->flow->stepping;
  modal->horizon = stepping->variable ? sweep->state.clock.time - stepping->start_time
                                      : (double)steps * stepping->dt;
  return linear_run_init(&modal->linear, &modal->base, plan, error);
}

void modal_add_field(const Modal *modal, Datasets *list, const char *family, int index,
                     const char *part, bool disturbs, const double *values) {
  const Operators *operators = modal->sweep->flow->operators;
  const char *name = pool_format(list->pool, "/modes/%s%d/%s", family, index + 1, part);
  if (!name) return;
  const double *spanwise =
      disturbs && modal->base.spanwise ? values + operators->whole.field_size : NULL;
  datasets_add(list, (Dataset){name, DATASET_VELOCITY, values, 1, spanwise});
  for (const Field *field = operators->fields + 1;
       field < operators->fields + operators->field_count; field++)
    datasets_add(list, (Dataset){pool_format(list->pool, "%s_%s", name, field->given->name),
                                 DATASET_SCALAR, values + field->start, 1, NULL});
}

void modal_add_complex(const Modal *modal, Datasets *list, const char *family, int index,
                       bool disturbs, ComplexField field) {
  modal_add_field(modal, list, family, index, "real", disturbs, field.real);
  modal_add_field(modal, list, family, index, "imaginary", disturbs, field.imaginary);
}

void modal_free(Modal *modal) {
  linear_run_free(&modal->linear);
  base_flow_free(&modal->base);
}
