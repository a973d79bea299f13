#include "sem/solvers/iterative/poisson.h"

#include <float.h>

#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/operators/divergence.h"
#include "sem/solvers/iterative/history.h"
#include "sem/solvers/iterative/multivector.h"
#include "sem/solvers/iterative/preconditioner.h"
#include "sem/space/batch.h"

// Directions that are never reached cost no memory.
enum { RESTART = 20 };

// Schwarz stays if it gains this much in so many iterations. Any slower, it loses to multigrid.
enum { TRIAL_ITERATIONS = RESTART };
static const double TRIAL_GAIN = 2e-2;

// The share of its residual that a cycle leaves if it has stalled.
static const double STALLED = 0.99;

struct Poisson {
  const Boundary *boundary;
  double length;
  Preconditioner *preconditioner;
  double *weights; // turn a residual into a vector whose norm is the RMS divergence
  double *gradient, *residual, *unweighted;
  double *correction, *first_residual;           // of the guess
  double *directions[RESTART], *images[RESTART]; // the images are weighted and orthonormal
};

static void fill_weights(const Poisson *self) {
  const Space *space = self->boundary->space;
  double *weight = self->weights;
  for (LocalIndex element = 0; element < space->mesh->element_count; element++) {
    const Geometry geometry =
        geometry_evaluate(space->mesh, space->to_pressure, element, space->scratch);
    for (int i = 0; i < space->element_pressures; i++)
      *weight++ =
          1 / sqrt(fabs(geometry.jacobian[i]) * space->to_pressure->weights[i] * space->volume);
  }
}

static void divide_by_mass(const Boundary *boundary, NodeRange range, double *restrict load) {
  const Space *space = boundary->space;
  const double *restrict free = boundary->free_inverse_mass;
  for (size_t at = 0; at < space->field_size; at += space->mesh->node_count)
    for (size_t i = at + range.first; i < at + range.end; i++) load[i] *= free[i];
}

// image = weights E pressure
static void apply(const Poisson *self, const double *pressure, double *image) {
  const Space *space = self->boundary->space;
  divergence_transpose(space, pressure, self->gradient);
  space_assemble(space, self->gradient);
  boundary_project(self->boundary, self->gradient);
  vector_zero(space->pressure_size, image);
  const int timer = profiler_enter(space->mesh->profiler, "divergence");
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++) {
    divide_by_mass(self->boundary, batch_new_nodes(space->batches, batch), self->gradient);
    divergence_add_batch(space, batch, 1, self->gradient, image);
  }
  profiler_leave(space->mesh->profiler, timer);
  solver_remove_constant(self->boundary, image);
  for (size_t i = 0; i < space->pressure_size; i++) image[i] *= self->weights[i];
}

static double *unweighted_residual(const Poisson *self) {
  for (size_t i = 0; i < self->boundary->space->pressure_size; i++)
    self->unweighted[i] = self->residual[i] / self->weights[i];
  return self->unweighted;
}

static void precondition(const Poisson *self, double *direction) {
  preconditioner_apply(self->preconditioner, unweighted_residual(self), direction);
  solver_remove_constant(self->boundary, direction);
}

static double norm(const Space *space, const double *x) {
  return sqrt(mesh_sum(space->mesh, vector_dot(space->pressure_size, x, x)));
}

// The image's products with itself and with the residual.
static void measure(const Space *space, const double *image, const double *residual,
                    double sums[2]) {
  double square = 0, product = 0;
#pragma omp simd reduction(+ : square, product)
  for (size_t i = 0; i < space->pressure_size; i++) {
    square += image[i] * image[i];
    product += image[i] * residual[i];
  }
  sums[0] = square;
  sums[1] = product;
  mesh_sums(space->mesh, 2, sums);
}

// Scales the image, and takes that amount of it from the residual. Returns the norm of the rest.
static double reduce(const Poisson *self, double scale, double amount, double *image) {
  const Space *space = self->boundary->space;
  double *residual = self->residual, square = 0;
#pragma omp simd reduction(+ : square)
  for (size_t i = 0; i < space->pressure_size; i++) {
    image[i] *= scale;
    residual[i] -= amount * image[i];
    square += residual[i] * residual[i];
  }
  return sqrt(mesh_sum(space->mesh, square));
}

// Image k is E times direction k, less its parts along the earlier images. Those parts fill column
// k of a triangular matrix, so the directions themselves are combined only once, at the end.
static void run_cycle(const Poisson *self, Convergence *state, double *pressure) {
  const Space *space = self->boundary->space;
  const size_t size = space->pressure_size;
  double columns[RESTART][RESTART], amounts[RESTART];
  int k = 0;
  for (; k < RESTART && convergence_goes_on(state); k++, state->iterations++) {
    double *image = self->images[k], *column = columns[k];
    precondition(self, self->directions[k]);
    apply(self, self->directions[k], image);
    const Multivector earlier = {size, k, self->images};
    multivector_dot(earlier, image, column);
    if (k > 0) mesh_sums(space->mesh, k, column);
    multivector_add(earlier, -1, column, image);
    double sums[2];
    measure(space, image, self->residual, sums);
    if (sums[0] == 0) { // nothing is left but rounding
      state->iterations++;
      break;
    }
    column[k] = sqrt(sums[0]);
    amounts[k] = sums[1] / column[k];
    state->residual = reduce(self, 1 / column[k], amounts[k], image);
  }
  for (int i = k - 1; i >= 0; i--) {
    amounts[i] /= columns[i][i];
    for (int j = 0; j < i; j++) amounts[j] -= amounts[i] * columns[i][j];
  }
  multivector_add((Multivector){size, k, self->directions}, 1, amounts, pressure);
}

// Without an outflow no pressure changes the mean divergence. Taking out a large mean leaves its
// rounding behind, as where an adjoint has decayed and its pressure's constant has not.
static void remove_mean_again(const Poisson *self, const double *right_side) {
  const Space *space = self->boundary->space;
  const size_t size = space->pressure_size;
  const double mean = mesh_sum(space->mesh, vector_sum(size, right_side)) / space->volume;
  for (size_t i = 0; i < size; i++) self->residual[i] -= mean / (space->volume * self->weights[i]);
}

// The iterations' own rounding leaves such a mean too, and a tight solve would stall on it.
static void leave_stall(const Poisson *self, Convergence *state) {
  remove_mean_again(self, unweighted_residual(self));
  state->residual = norm(self->boundary->space, self->residual);
}

// Adds to a guess what its residual asks for, and tells the history.
static void correct(const Poisson *self, const PressureHistory *history, const double *amounts,
                    Convergence *state, double *pressure) {
  const Space *space = self->boundary->space;
  const size_t size = space->pressure_size;
  double *image = self->first_residual;
  vector_copy(size, self->residual, image);
  vector_zero(size, self->correction);
  // Below rounding, the updated residual is no longer the true one, and the solve should fail.
  const bool may_stall =
      !self->boundary->has_outflow && state->target > DBL_EPSILON * state->residual;
  while (convergence_goes_on(state)) {
    const double before = state->residual;
    run_cycle(self, state, self->correction);
    if (may_stall && convergence_goes_on(state) && state->residual > STALLED * before)
      leave_stall(self, state);
  }
  vector_add(size, 1, self->correction, pressure);
  for (size_t i = 0; i < size; i++) image[i] = (image[i] - self->residual[i]) / self->weights[i];
  history_learn(space, history, amounts, self->correction, image);
}

Convergence poisson_solve(Poisson *self, PressureSolve solve, double tolerance, double *pressure) {
  const Space *space = self->boundary->space;
  const size_t size = space->pressure_size;
  for (size_t i = 0; i < size; i++) self->residual[i] = self->weights[i] * pressure[i];
  Convergence state = {.residual = norm(space, self->residual)};
  // The right side is the larger in an impulsive start, or where an adjoint's pressure drives it.
  const double scale = fmax(space_rms(space, solve.field) / self->length, state.residual);
  state.target = convergence_target(tolerance * scale);
  if (!solve.inhomogeneous && !self->boundary->has_outflow) {
    remove_mean_again(self, pressure);
    state.residual = norm(space, self->residual);
  }
  const PressureHistory *history = solve.history ? solve.history : &(PressureHistory){0};
  double amounts[MOST_HISTORY];
  if (history_guess(space, history, amounts, pressure)) {
    apply(self, pressure, self->images[0]);
    vector_add(size, -1, self->images[0], self->residual);
    state.residual = norm(space, self->residual);
  }
  if (convergence_goes_on(&state)) correct(self, history, amounts, &state, pressure);
  if (!isfinite(state.residual)) vector_scale(size, NAN, pressure);
  return state;
}

// Deep stacks of thin elements defeat Schwarz, in a way that is easier to try than to foresee.
static bool schwarz_is_quick(const Poisson *self) {
  const Space *space = self->boundary->space;
  const size_t size = space->pressure_size;
  for (size_t i = 0; i < size; i++) {
    const size_t element = i / space->element_pressures;
    const double id = (double)space->mesh->element_ids[element];
    self->residual[i] = sin(1 + id * id) / pow(self->weights[i], 2);
  }
  solver_remove_constant(self->boundary, self->residual);
  for (size_t i = 0; i < size; i++) self->residual[i] *= self->weights[i];
  Convergence state = {MOST_ITERATIONS - TRIAL_ITERATIONS, norm(space, self->residual), 0};
  state.target = TRIAL_GAIN * state.residual;
  run_cycle(self, &state, self->unweighted);
  return state.residual <= state.target;
}

bool poisson_create(Pool *pool, const Boundary *boundary, double length, Poisson **created,
                    Error *error) {
  const Space *space = boundary->space;
  Poisson plan = {.boundary = boundary,
                  .length = length,
                  .weights = pool_doubles(pool, space->pressure_size),
                  .gradient = pool_doubles(pool, space->field_size),
                  .residual = pool_doubles(pool, space->pressure_size),
                  .correction = pool_doubles(pool, space->pressure_size),
                  .first_residual = pool_doubles(pool, space->pressure_size),
                  .unweighted = pool_doubles(pool, space->pressure_size)};
  for (int i = 0; i < RESTART; i++) {
    plan.directions[i] = pool_doubles(pool, space->pressure_size);
    plan.images[i] = pool_doubles(pool, space->pressure_size);
  }
  Poisson *self = *created = pool_take(pool, 1, sizeof *self);
  if (!pool_agree(pool, space->mesh->comm, error)) return false;
  *self = plan;
  fill_weights(self);
  return preconditioner_create(pool, boundary, &self->preconditioner, error) &&
         (schwarz_is_quick(self) || preconditioner_use_multigrid(self->preconditioner, error));
}

void poisson_release(Poisson *self) {
  if (self) preconditioner_release(self->preconditioner);
}
