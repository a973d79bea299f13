// What only a caller in C can do to the library, and every call once under the sanitizers. The mesh
// feeds two ranks, so a third is idle. The Python tests check the results.
#include <cblas.h>
#include <fenv.h>
#include <nekadj/nekadj.h>
#include <string.h>

#include "base/parallel.h"
#include "support/failing_calloc.h"
#include "support/support.h"

static const char CASE[] = "[GENERAL]\npolynomialOrder = 3\ndt = 0.02\nnumSteps = 3\n"
                           "[PARAMETERS]\nspeed = 1\n[MESH]\nelements = 2, 2\n"
                           "[VELOCITY]\nviscosity = 0.5\n"
                           "[BOUNDARY]\nymax = velocity(speed*x*(1 - x), 0)\n"
                           "[OBJECTIVE]\ntype = energy\n[ADJOINT]\ncontrols = force\n"
                           "[CHECKPOINT]\nstrategy = all\n[MODES]\ntolerance = 1e-2\n";

static const double TWO = 2;
static const nekadj_array SPEED = {.name = "speed", .values = &TWO};

static nekadj_case *open_case(void) {
  nekadj_case *flow = nekadj_create(MPI_COMM_WORLD);
  if (nekadj_open_text(flow, CASE, "a.par", 0, NULL)) fail_msg("%s", nekadj_message(flow));
  return flow;
}

static void expect_array(nekadj_case *flow, nekadj_status status, nekadj_result **result,
                         const char *name) {
  if (status) fail_msg("%s", nekadj_message(flow));
  assert_non_null(nekadj_find(*result, name));
  nekadj_free(result);
}

static void expect_refusal(const nekadj_case *flow, nekadj_status status, const char *words) {
  assert_int_equal(status, NEKADJ_ERROR_INPUT);
  if (!strstr(nekadj_message(flow), words)) fail_msg("%s", nekadj_message(flow));
}

static int count_steps(void *context, int64_t step, double time, const double *fields,
                       double *value, double *gradient) {
  (void)time, (void)fields, (void)gradient;
  *value = (double)step;
  return context && step == 2 && parallel_rank(MPI_COMM_WORLD) == *(int *)context;
}

static void every_call_gives_its_arrays(void **state) {
  (void)state;
  nekadj_case *flow = open_case();
  nekadj_result *about = NULL, *result = NULL;
  assert_int_equal(nekadj_describe(flow, &about), NEKADJ_OK);
  nekadj_array field = *nekadj_find(about, "mesh/points"),
               still = *nekadj_find(about, "values/shape");
  assert_int_equal(parallel_sum(MPI_COMM_WORLD, (double)field.shape[0]), 4 * 16);
  field.name = "boundary";
  still.name = "shape";
  const nekadj_array place = {"points", 2, {1, 3}, (const double[]){0.3, 0.6, 0}};
  const nekadj_objective sum = {count_steps, .summed = true};
  expect_array(flow, nekadj_run(flow, 1, &SPEED, NULL, &result), &result, "history/cfl");
  expect_array(flow, nekadj_gradient(flow, 1, &still, &sum, &result), &result, "gradient/normal");
  expect_array(flow, nekadj_tangent(flow, 0, NULL, NULL, 1, &SPEED, &result), &result,
               "derivative");
  expect_array(flow, nekadj_steady(flow, 1, &SPEED, NULL, &result), &result, "gradient/speed");
  expect_array(flow, nekadj_eigen(flow, 0, NULL, &result), &result, "modes/wavemaker1");
  expect_array(flow, nekadj_growth(flow, 0, NULL, &result), &result, "growths");
  expect_array(flow, nekadj_project(flow, &field, &result), &result, "weights");
  expect_array(flow, nekadj_differentiate(flow, &field, true, &result), &result, "values");
  assert_int_equal(nekadj_interpolate(flow, &place, &field, false, &result), NEKADJ_OK);
  nekadj_destroy(&flow);
  assert_near(nekadj_item(result, 0)->values[1], 0.6, 1e-14);
  assert_null(nekadj_item(result, 1));
  nekadj_free(&result);
  nekadj_free(&about);
}

static void misuse_gets_a_message(void **state) {
  (void)state;
  nekadj_result *result = NULL;
  nekadj_case *flow = nekadj_create(MPI_COMM_NULL);
  expect_refusal(NULL, nekadj_run(NULL, 0, NULL, NULL, &result), "there is no case");
  expect_refusal(flow, nekadj_run(flow, 0, NULL, NULL, &result), "not open");
  expect_refusal(flow, nekadj_open(flow, "a.par", 0, NULL), "MPI_COMM_NULL");
  nekadj_destroy(&flow);
  nekadj_destroy(&flow);

  flow = nekadj_create(MPI_COMM_WORLD);
  expect_refusal(flow, nekadj_open(flow, "a.par", 1, NULL), "is missing");
  expect_refusal(flow, nekadj_open(flow, "no.par", 0, NULL), "no.par: No such file");
  assert_int_equal(nekadj_open_text(flow, CASE, "a.par", 0, NULL), NEKADJ_OK);
  expect_refusal(flow, nekadj_open_text(flow, CASE, "a.par", 0, NULL), "open already");
  expect_refusal(flow, nekadj_run(flow, 0, NULL, NULL, NULL), "no place for the result");
  expect_refusal(flow, nekadj_run(flow, -1, NULL, NULL, &result), "negative");
  expect_refusal(flow, nekadj_run(flow, 1, NULL, NULL, &result), "has no name");
  expect_refusal(flow, nekadj_run(flow, 1, &(nekadj_array){.name = "speed"}, NULL, &result),
                 "'speed' has no values");
  expect_refusal(flow, nekadj_run(flow, 0, NULL, &(nekadj_objective){0}, &result), "no function");
  expect_refusal(flow, nekadj_project(flow, NULL, &result), "none of the controls");
  expect_refusal(flow, nekadj_interpolate(flow, NULL, NULL, false, &result), "must be a table");
  assert_null(result);
  nekadj_destroy(&flow);
}

static void any_ranks_callback_stops_all(void **state) {
  (void)state;
  nekadj_case *flow = open_case();
  nekadj_result *result = NULL;
  for (int rank = 0; rank < parallel_size(MPI_COMM_WORLD); rank++) {
    const nekadj_objective sum = {count_steps, &rank, .summed = true};
    assert_int_equal(nekadj_gradient(flow, 0, NULL, &sum, &result), NEKADJ_STOPPED);
    assert_non_null(strstr(nekadj_message(flow), "at step 2"));
  }
  const nekadj_objective sum = {count_steps, .summed = true};
  assert_int_equal(nekadj_gradient(flow, 0, NULL, &sum, &result), NEKADJ_OK);
  assert_near(nekadj_find(result, "objective")->values[0], 1 + 2 + 3, 0);
  nekadj_free(&result);
  nekadj_destroy(&flow);
}

static bool has_lost_settings(void *threads) {
  return fegetround() != FE_UPWARD || openblas_get_num_threads() != *(int *)threads;
}

static void the_hosts_settings_are_kept_and_not_felt(void **state) {
  (void)state;
  double objectives[2];
  for (int odd = 0; odd < 2; odd++) {
    openblas_set_num_threads(1 + odd);
    fesetround(odd ? FE_UPWARD : FE_TONEAREST);
    int threads = openblas_get_num_threads();
    nekadj_case *flow = open_case();
    nekadj_result *result = NULL;
    if (odd) nekadj_set_stop(flow, has_lost_settings, &threads);
    assert_int_equal(nekadj_gradient(flow, 0, NULL, NULL, &result), NEKADJ_OK);
    objectives[odd] = nekadj_find(result, "objective")->values[0];
    nekadj_free(&result);
    nekadj_destroy(&flow);
    assert_true(!odd || !has_lost_settings(&threads));
  }
  fesetround(FE_TONEAREST);
  openblas_set_num_threads(1);
  assert_near(objectives[0], objectives[1], 0);
}

// After each, the case must give its gradient again.
static void each_allocation_of_a_call_may_fail(void **state) {
  (void)state;
  nekadj_case *flow = open_case();
  nekadj_result *result = NULL;
  const nekadj_objective sum = {count_steps, .summed = true};
  assert_int_equal(nekadj_run(flow, 0, NULL, NULL, &result), NEKADJ_OK);
  const double wanted = nekadj_find(result, "objective")->values[0];
  nekadj_free(&result);
  int failures = 0;
  for (long allowed = 0, unreached = 0; !unreached; allowed++) {
    failing_calloc_allow(parallel_rank(MPI_COMM_WORLD) == 1 ? allowed : -1);
    const nekadj_status status = nekadj_gradient(flow, 1, &SPEED, &sum, &result);
    unreached = (long)parallel_max(MPI_COMM_WORLD, failing_calloc_allow(-1) >= 0);
    assert_int_equal(parallel_max(MPI_COMM_WORLD, status), status);
    if (status && !strstr(nekadj_message(flow), "memory")) fail_msg("%s", nekadj_message(flow));
    failures += status != NEKADJ_OK;
    nekadj_free(&result);
    assert_int_equal(nekadj_run(flow, 0, NULL, NULL, &result), NEKADJ_OK);
    assert_near(nekadj_find(result, "objective")->values[0], wanted, 0);
    nekadj_free(&result);
  }
  assert_true(failures > 50);
  nekadj_destroy(&flow);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_call_gives_its_arrays),
                                     cmocka_unit_test(misuse_gets_a_message),
                                     cmocka_unit_test(any_ranks_callback_stops_all),
                                     cmocka_unit_test(the_hosts_settings_are_kept_and_not_felt),
                                     cmocka_unit_test(each_allocation_of_a_call_may_fail)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
