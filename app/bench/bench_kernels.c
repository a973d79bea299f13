// The rates of the step's kernels, beside those of the machine.
#include <math.h>

#include "app/bench/bench.h"
#include "base/clock.h"
#include "base/vector.h"
#include "sem/element/product.h"
#include "sem/operators/divergence.h"
#include "sem/operators/stiffness.h"

enum { ROUNDS = 7, MATRIX = 768, STREAM = 1 << 24 };

static bool measure_machine(json_t *machine, Error *error) {
  Pool pool = {0};
  double *a = pool_doubles(&pool, STREAM), *b = pool_doubles(&pool, STREAM);
  const bool made = pool_check(&pool, error);
  const Product product =
      product_plan((Product){MATRIX, MATRIX, MATRIX, MATRIX, MATRIX, MATRIX, false, NULL});
  double multiplying[ROUNDS] = {0}, streaming[ROUNDS] = {0};
  for (int i = 0; made && i < STREAM; i++) a[i] = b[i] = 1;
  for (int round = 0; made && round < ROUNDS; round++) {
    const double start = clock_seconds();
    product_apply(&product, a, a, b);
    multiplying[round] = clock_seconds() - start;
    vector_add(STREAM, 1, a, b);
    streaming[round] = clock_seconds() - start - multiplying[round];
  }
  json_set_real(machine, "dgemm_gflops",
                2e-9 * pow(MATRIX, 3) / vector_median(ROUNDS, multiplying));
  json_set_real(machine, "memory_gb_per_second",
                3e-9 * sizeof *a * STREAM / vector_median(ROUNDS, streaming));
  pool_free(&pool);
  return made;
}

typedef enum {
  CONVECTION,
  ADJOINT_CONVECTION,
  DIVERGENCE,
  GRADIENT,
  STIFFNESS,
  VELOCITY,
  PRESSURE,
  KERNELS
} Kernel;

static const char *const NAMES[KERNELS] = {"convection",    "adjoint convection", "divergence",
                                           "gradient",      "stiffness",          "velocity solve",
                                           "pressure solve"};

static bool apply(Kernel kernel, const Sweep *sweep, double *field, Error *error) {
  const Flow *flow = sweep->flow;
  const Space *space = flow->space;
  const double *velocity = sweep->state.velocity;
  if (kernel == CONVECTION)
    convection_subtract(flow->operators->convection, velocity, flow->work.load);
  if (kernel == ADJOINT_CONVECTION)
    convection_transpose_subtract(flow->operators->convection, velocity, field, flow->work.load,
                                  NULL);
  if (kernel == DIVERGENCE) divergence_add(space, 1, velocity, flow->work.potential);
  if (kernel == GRADIENT)
    divergence_transpose_add(space, 1, sweep->state.pressure, flow->work.load);
  if (kernel == STIFFNESS) stiffness_add(space, 1, velocity, flow->work.load);
  if (kernel == VELOCITY)
    return flow_diffuse(flow, (Diffusion){1 / flow->stepping.dt, false, velocity, NULL},
                        flow->work.load, field, error);
  return kernel != PRESSURE || flow_solve_pressure(flow, (PressureSolve){velocity, false, NULL},
                                                   flow->work.potential, error);
}

// Multiplications and additions of the matrix products, for a box of elements^3. Symmetry halves
// all but those of the velocity's last axis.
static double count_operations(Kernel kernel, int order, int elements) {
  const double n = order + 1, q = floor(1.5 * order) + 1, m = order - 1, all = pow(elements, 3);
  const double values = (n * n * n * q + n * n * q * q + n * q * q * q) / 2;
  const double slopes = (2 * n * n * n * q + 3 * n * n * q * q + 4 * n * q * q * q) / 2;
  const double pressures = (n * n * n * m + n * n * m * m + n * m * m * m) / 2;
  const double products[KERNELS] = {
      all * 3 * (slopes + values), all * 3 * (2 * slopes + values),
      all * 3 * pressures,         all * 3 * pressures,
      all * 9 * pow(n, 4),         all * 6 * order * order * (elements * order * order + m * m),
      3 * pow(elements * m, 4)};
  return 2 * products[kernel];
}

static bool measure_order(const Job *job, int order, int elements, BenchCase *cavity, json_t *root,
                          Error *error) {
  if (!bench_case_cavity(cavity, job, order, (int[]){elements, elements, elements}, "", error) ||
      !bench_case_start(cavity, job, error))
    return false;
  Flow *flow = &cavity->simulation.flow;
  double seconds[KERNELS][ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    vector_zero(flow->space->pressure_size, flow->work.potential);
    for (int kernel = 0; kernel < KERNELS; kernel++) {
      const double start = clock_seconds();
      if (!apply(kernel, &cavity->simulation.sweep, cavity->simulation.initial, error))
        return false;
      seconds[kernel][round] = clock_seconds() - start;
    }
  }
  for (int kernel = 0; kernel < KERNELS; kernel++) {
    const double median = vector_median(ROUNDS, seconds[kernel]);
    json_t *row = json_append(root, "kernels", json_object());
    json_set_text(row, "name", NAMES[kernel]);
    json_set_count(row, "order", order);
    json_set_real(row, "ns_per_point", 1e9 * median / cavity->points);
    if (job->options->override_count == 0)
      json_set_real(row, "gflops", 1e-9 * count_operations(kernel, order, elements) / median);
  }
  return true;
}

bool bench_kernels(const Job *job, json_t *root, Error *error) {
  BenchCase cavities[2] = {0};
  const bool measured = measure_order(job, 7, 8, &cavities[0], root, error) &&
                        measure_order(job, 12, 4, &cavities[1], root, error) &&
                        measure_machine(json_section(root, "machine"), error);
  for (int i = 0; i < 2; i++) bench_case_close(&cavities[i]);
  return measured;
}
