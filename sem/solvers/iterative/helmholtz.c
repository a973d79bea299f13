// The matrix is K = beta B + diffusivity A + H. The residual is kept as a field,
// M B^-1 (load - K x), so that inner products are those of L2.
#include "sem/solvers/iterative/helmholtz.h"

#include <float.h>

#include "base/vector.h"
#include "sem/mesh/halo.h"
#include "sem/operators/stiffness.h"
#include "sem/solvers/iterative/multivector.h"
#include "sem/space/batch.h"

struct Helmholtz {
  const Boundary *boundary;
  double length;
  double *stiffness;        // [node]: the diagonal of B^-1 A
  double stiffest;          // its largest
  double beta, diffusivity; // of the preconditioner
  const double *rates;      // likewise: B^-1 H, or NULL
  double *preconditioner;   // [node]
  double *direction, *image;
};

bool helmholtz_create(Pool *pool, const Boundary *boundary, double length, Helmholtz **created,
                      Error *error) {
  const Space *space = boundary->space;
  const Mesh *mesh = space->mesh;
  const Helmholtz plan = {.boundary = boundary,
                          .length = length,
                          .stiffness = pool_doubles(pool, mesh->node_count),
                          .preconditioner = pool_doubles(pool, mesh->node_count),
                          .direction = pool_doubles(pool, space->field_size),
                          .image = pool_doubles(pool, space->field_size)};
  Helmholtz *self = *created = pool_take(pool, 1, sizeof *self);
  if (!pool_agree(pool, mesh->comm, error)) return false;
  *self = plan;
  stiffness_add_diagonal(space, self->stiffness);
  halo_combine(space->halo, HALO_SUM, 1, self->stiffness);
  for (LocalIndex node = 0; node < mesh->node_count; node++) {
    self->stiffness[node] *= space->inverse_mass[node];
    self->stiffest = fmax(self->stiffest, self->stiffness[node]);
  }
  self->stiffest = mesh_max(mesh, self->stiffest);
  return true;
}

// Whether diffusion is a small correction at every node.
static bool step_is_short(const Helmholtz *self) {
  return !self->rates && self->diffusivity * self->stiffest < self->beta / 2;
}

// A fit to runs on two wakes, in which diffusion had from 0.1 to 25 times the weight of mass.
double helmholtz_iterations_to_rounding(const Helmholtz *self, HelmholtzSolve solve) {
  return 11 * sqrt(0.2 + solve.diffusivity * self->stiffest / solve.beta);
}

// Jacobi's, with the larger of the diagonal's two terms in place of their sum. Where mass is the
// larger, that inverts K almost exactly on smooth fields, which the sum does not.
static void update_preconditioner(Helmholtz *self, HelmholtzSolve solve) {
  self->rates = solve.flux->rates;
  if (!self->rates && self->beta == solve.beta && self->diffusivity == solve.diffusivity) return;
  self->beta = solve.beta;
  self->diffusivity = solve.diffusivity;
  for (LocalIndex node = 0; node < self->boundary->space->mesh->node_count; node++)
    self->preconditioner[node] = 1 / (fmax(solve.beta, solve.diffusivity * self->stiffness[node]) +
                                      (self->rates ? self->rates[node] : 0));
}

// What K does to the smoothest fields.
static double damping(const Helmholtz *self) {
  return self->beta + self->diffusivity / (self->length * self->length);
}

// The flow's peak speed, or the speed that its acceleration gives over the length scale, which is
// all that there is to go by in a start from rest. `load` is a field.
static double flow_speed(const Helmholtz *self, HelmholtzSolve solve, const double *load) {
  const Space *space = self->boundary->space;
  const size_t nodes = space->mesh->node_count;
  const double *mass = space->mass, *free = self->boundary->free_inverse_mass;
  const double *last = solve.guess, *imposed = solve.imposed->values;
  double peak = 0, square = 0;
  for (size_t at = 0; at < space->field_size; at += nodes) {
#pragma omp simd reduction(max : peak) reduction(+ : square)
    for (size_t i = 0; i < nodes; i++) {
      const size_t j = at + i;
      const double open = free[j] != 0 ? solve.beta : 0;
      const double acceleration = load[j] - open * last[j];
      const double speed = fabs(last[j]) > fabs(imposed[j]) ? fabs(last[j]) : fabs(imposed[j]);
      square += mass[i] * acceleration * acceleration;
      peak = speed > peak ? speed : peak;
    }
  }
  const double acceleration = sqrt(mesh_sum(space->mesh, square) / space->volume);
  return fmax(mesh_max(space->mesh, peak), sqrt(acceleration * self->length));
}

// For a scalar, an adjoint or a tangent: the flow's peak speed, or the one that the step is fit
// for, which crosses the smallest node spacing in a step.
static double carrying_speed(const Helmholtz *self, const double *carrier) {
  const Mesh *mesh = self->boundary->space->mesh;
  const double of_step = self->beta * sqrt(2 * mesh->dimension / self->stiffest);
  if (!carrier) return of_step;
  double peak = of_step;
#pragma omp simd reduction(max : peak)
  for (size_t i = 0; i < (size_t)mesh->dimension * mesh->node_count; i++)
    peak = fabs(carrier[i]) > peak ? fabs(carrier[i]) : peak;
  return mesh_max(mesh, peak);
}

// One over the flow's time scale: that of convection or of diffusion.
static double fastest_rate(const Helmholtz *self, HelmholtzSolve solve, const double *load) {
  const double speed = solve.imposed && solve.field == 0 ? flow_speed(self, solve, load)
                                                         : carrying_speed(self, solve.carrier);
  return fmax(speed, self->diffusivity / self->length) / self->length;
}

// Starts from a guess, and returns the RMS of the velocity to be expected. `load` is a field.
// Where the step is short, leaving out diffusion is a better guess than the last velocity.
static double start(const Helmholtz *self, HelmholtzSolve solve, const double *load,
                    double *field) {
  const Boundary *boundary = self->boundary;
  const Space *space = boundary->space;
  if (step_is_short(self)) {
    for (size_t i = 0; i < space->field_size; i++) field[i] = load[i] * (1 / solve.beta);
  } else {
    if (field != solve.guess) vector_copy(space->field_size, solve.guess, field);
    boundary_mask(boundary, field);
  }
  if (solve.imposed) boundary_values_impose(solve.imposed, field);
  const double size = space_rms(space, field);
  if (size > 0) return size;
  if (!self->rates) return space_rms(space, load) / damping(self);
  vector_copy(space->field_size, load, self->direction);
  space_scale_nodes(space, self->preconditioner, self->direction);
  return space_rms(space, self->direction);
}

// One of the method's moves: along the last direction, and on to the next. The first has no
// length, and must not read the direction, which an earlier solve has left.
typedef struct {
  double length, keep;
} Move;

// field += length direction;  direction = preconditioned residual + keep direction
static void advance(const Helmholtz *self, NodeRange range, Move move, const double *residual,
                    double *field) {
  const Space *space = self->boundary->space;
  const double *restrict preconditioner = self->preconditioner;
  for (size_t at = 0; at < space->field_size; at += space->mesh->node_count) {
    const double *restrict r = residual + at;
    double *restrict x = field + at, *restrict direction = self->direction + at;
    if (move.length == 0)
      for (size_t i = range.first; i < range.end; i++) direction[i] = preconditioner[i] * r[i];
    else
      for (size_t i = range.first; i < range.end; i++) {
        x[i] += move.length * direction[i];
        direction[i] = preconditioner[i] * r[i] + move.keep * direction[i];
      }
  }
}

// image = (K - diffusivity A) x. Returns the product of the two.
static double apply_diagonal(const Helmholtz *self, NodeRange range, const double *x) {
  const Space *space = self->boundary->space;
  const double *restrict mass = space->mass, beta = self->beta;
  double energy = 0;
  for (size_t at = 0; at < space->field_size; at += space->mesh->node_count) {
    double *restrict image = self->image + at;
#pragma omp simd reduction(+ : energy)
    for (size_t i = range.first; i < range.end; i++) {
      image[i] = beta * mass[i] * x[at + i];
      energy += image[i] * x[at + i];
    }
  }
  for (size_t i = range.first; self->rates && i < range.end; i++) {
    self->image[i] += self->rates[i] * mass[i] * x[i];
    energy += self->rates[i] * mass[i] * x[i] * x[i];
  }
  return energy;
}

// image = K x, assembled and projected; returns x' K x. Without a move, x is the field. Otherwise
// it is the direction after that move, which goes through the nodes just ahead of the elements.
static double apply(const Helmholtz *self, const Move *move, const double *residual,
                    double *field) {
  const Space *space = self->boundary->space;
  const double *x = move ? self->direction : field;
  const int timer = profiler_enter(space->mesh->profiler, "stiffness");
  double energy = 0;
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++) {
    const NodeRange range = batch_new_nodes(space->batches, batch);
    if (move) advance(self, range, *move, residual, field);
    batch_expect_nodes(space->batches, batch, 1, space->mass);
    if (move) {
      batch_expect_nodes(space->batches, batch, 1, self->preconditioner);
      batch_expect_nodes(space->batches, batch, space->components, residual);
      batch_expect_nodes(space->batches, batch, space->components, field);
    }
    energy += apply_diagonal(self, range, x);
    energy += stiffness_add_batch(space, batch, self->diffusivity, x, self->image);
  }
  profiler_leave(space->mesh->profiler, timer);
  space_assemble(space, self->image);
  boundary_project(self->boundary, self->image);
  return move ? mesh_sum(space->mesh, energy) : 0;
}

// residual -= length M B^-1 image. Returns its square in the preconditioner's norm, and records its
// RMS.
static double reduce(const Helmholtz *self, double length, double *restrict residual,
                     Convergence *state) {
  const Space *space = self->boundary->space;
  const size_t nodes = space->mesh->node_count;
  const double *restrict mass = space->mass, *restrict preconditioner = self->preconditioner;
  const double *restrict free = self->boundary->free_inverse_mass, *restrict image = self->image;
  double plain = 0, preconditioned = 0;
  // Rounding leaves a little in the fixed directions, which no iteration would take out.
  boundary_project(self->boundary, residual);
  for (size_t first = 0; first < nodes; first += BLOCK_LENGTH)
    for (size_t at = 0; at < space->field_size; at += nodes) {
#pragma omp simd reduction(+ : plain, preconditioned)
      for (size_t i = first; i < first + block_length(nodes, first); i++) {
        const double r = residual[at + i] -= length * free[at + i] * image[at + i];
        plain += mass[i] * r * r;
        preconditioned += mass[i] * r * r * preconditioner[i];
      }
    }
  double sums[2] = {plain, preconditioned};
  mesh_sums(space->mesh, 2, sums);
  state->residual = sqrt(sums[0] / space->volume);
  return sums[1];
}

// Ends the last move. Where the step is short, the preconditioned residual gains as much as an
// iteration would.
static void finish(const Helmholtz *self, double length, const double *restrict residual,
                   double *restrict field) {
  const Space *space = self->boundary->space;
  const size_t nodes = space->mesh->node_count;
  const double *restrict preconditioner = self->preconditioner;
  const double *restrict direction = self->direction;
  if (!step_is_short(self)) {
    if (length != 0) vector_add(space->field_size, length, direction, field);
    return;
  }
  for (size_t at = 0; at < space->field_size; at += nodes)
    for (size_t i = 0; i < nodes; i++)
      field[at + i] +=
          preconditioner[i] * residual[at + i] + (length != 0 ? length * direction[at + i] : 0);
}

Convergence helmholtz_solve(Helmholtz *self, HelmholtzSolve solve, double *load, double *field) {
  update_preconditioner(self, solve);
  double *residual = load;
  boundary_load_to_field(self->boundary, load, residual);
  const double rate =
      solve.tolerance > 0 ? fmin(fastest_rate(self, solve, residual), solve.beta) : 0;
  const double size = start(self, solve, residual, field);
  // A smaller residual would not show in the velocity's last digit.
  const double rounding = DBL_EPSILON * damping(self);
  Convergence state = {.target = convergence_target(size * fmax(solve.tolerance * rate, rounding))};
  apply(self, NULL, residual, field);
  double product = reduce(self, 1, residual, &state);
  Move move = {0};
  for (; convergence_goes_on(&state); state.iterations++) {
    const double last_product = product;
    move.length = product / apply(self, &move, residual, field);
    product = reduce(self, move.length, residual, &state);
    move.keep = product / last_product;
  }
  finish(self, move.length, residual, field);
  // An overflow may have left the guess in place, which must not pass for a solution.
  if (!isfinite(state.residual)) vector_scale(self->boundary->space->field_size, NAN, field);
  return state;
}
