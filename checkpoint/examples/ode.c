// Walther and Narayanan's test problem, by the midpoint rule:
//
//   x1' = x1 / 2 + u,   x2' = x1^2 + u^2 / 2,   x(0) = (1, 0),   J = x2(1).
//
// With u = 0, J = e - 1 and dJ/dx1(0) = 2 (e - 1). The run is cut into jobs, as a batch queue would
// cut it. Each starts from nothing, and continues the one before from its files.
#include <math.h>
#include <nekadj/checkpoint.h>
#include <stdio.h>

enum { STEPS = 1000, STEPS_IN_A_JOB = 700 };
static const double DT = 1.0 / STEPS, CONTROL = 0;

typedef struct {
  double x[2], adjoint[2];
  double objective;
  int steps_done; // in this job
} Model;

static double midpoint(const Model *model) {
  return model->x[0] + DT / 2 * (model->x[0] / 2 + CONTROL);
}

static int step(void *context, int64_t n, bool replay) {
  (void)n, (void)replay;
  Model *model = context;
  const double middle = midpoint(model);
  model->x[0] += DT * (middle / 2 + CONTROL);
  model->x[1] += DT * (middle * middle + CONTROL * CONTROL / 2);
  model->steps_done++;
  return 0;
}

static int reverse(void *context, int64_t n) {
  (void)n;
  Model *model = context;
  const double by_middle = DT * (model->adjoint[0] / 2 + 2 * midpoint(model) * model->adjoint[1]);
  model->adjoint[0] += (1 + DT / 4) * by_middle;
  model->steps_done++;
  return 0;
}

// A real job would look at a clock, or at a flag that a signal sets.
static bool is_out_of_time(void *context) {
  return ((Model *)context)->steps_done >= STEPS_IN_A_JOB;
}

static ckpt_status run_job(Model *model) {
  *model = (Model){.x = {1, 0}};
  ckpt_options options = ckpt_default_options();
  options.strategy = CKPT_RESILIENT;
  options.snapshots = 10;
  options.max_distance = 150;
  options.directory = "ode-checkpoints";
  options.name = "ode";
  const ckpt_callbacks callbacks = {
      .context = model, .step = step, .reverse = reverse, .suspend = is_out_of_time};
  const ckpt_region state = {.name = "x",
                             .data = model->x,
                             .bytes = sizeof model->x,
                             .usage =
                                 CKPT_STEP_READS | CKPT_STEP_WRITES | CKPT_ADJOINT_READS_BEFORE};
  const ckpt_region adjoint = {.name = "adjoint",
                               .data = model->adjoint,
                               .bytes = sizeof model->adjoint,
                               .usage = CKPT_ADJOINT_STATE};

  ckpt_handle *handle;
  ckpt_status status = ckpt_create(&options, &callbacks, &handle);
  if (!status) status = ckpt_add_region(handle, &state);
  if (!status) status = ckpt_add_region(handle, &adjoint);
  if (!status) status = ckpt_resume(handle, STEPS);
  model->objective = model->x[1];
  model->adjoint[1] = 1;
  if (!status) status = ckpt_reverse(handle);
  if (!status) printf("J = %.9f, dJ/dx1(0) = %.9f\n", model->objective, model->adjoint[0]);
  if (!status) status = ckpt_discard(handle);
  if (status) fprintf(stderr, "%s\n", ckpt_message(handle));
  ckpt_destroy(&handle);
  return status;
}

int main(void) {
  Model model;
  ckpt_status status;
  do status = run_job(&model);
  while (status == CKPT_SUSPENDED);
  const double exact = exp(1) - 1;
  return status || fabs(model.objective - exact) > DT * DT ||
         fabs(model.adjoint[0] - 2 * exact) > DT * DT;
}
