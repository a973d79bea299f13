#include "sem/solvers/planar/hybrid_poisson.h"

#include "base/parallel.h"
#include "base/vector.h"
#include "sem/operators/spanwise_divergence.h"
#include "sem/solvers/solver.h"

// Without an outflow or a wavenumber E is singular, or on curved elements nearly so. What is
// factored is then F = E + z z', where z is 1 on one element, the anchor. (In two dimensions E has
// no units.)
typedef struct {
  double *responses[2];  // F^-1 1 and F^-1 z
  double products[2][2]; // of 1 and z with each of those
} Anchor;

struct HybridPoisson {
  const Boundary *boundary;
  Condensation *factored;
  LocalIndex anchored; // the element, or -1
  Anchor anchor;
  // With a wavenumber and no outflow: the nearly constant pressure m that E changes least, E m, and
  // m' E m. Otherwise they are NULL.
  double *mode, *image, energy;
};

// The products of a pressure with 1 and z.
static void measure(const HybridPoisson *self, const double *pressure, double products[2]) {
  const Space *space = self->boundary->space;
  products[0] = vector_sum(space->pressure_size, pressure);
  products[1] = self->anchored == 0 ? vector_sum(space->element_pressures, pressure) : 0;
  mesh_sums(space->mesh, 2, products);
}

static void prepare_anchor(HybridPoisson *self) {
  const Space *space = self->boundary->space;
  Anchor *anchor = &self->anchor;
  vector_fill(space->pressure_size, 1, anchor->responses[0]);
  if (self->anchored == 0) vector_fill(space->element_pressures, 1, anchor->responses[1]);
  for (int i = 0; i < 2; i++) {
    condensation_solve(self->factored, anchor->responses[i]);
    measure(self, anchor->responses[i], anchor->products[i]);
  }
}

// p = F^-1 (r + a 1 + b z) solves E p = r + a 1 if z'p = b. And it has no mean if 1'p = 0.
static void lift_anchor(const HybridPoisson *self, double *pressure) {
  const size_t size = self->boundary->space->pressure_size;
  const double *ones = self->anchor.products[0], *z = self->anchor.products[1];
  double found[2];
  measure(self, pressure, found);
  const double determinant = ones[0] * (z[1] - 1) - z[0] * ones[1];
  const double a = (z[0] * found[1] - (z[1] - 1) * found[0]) / determinant;
  const double b = (ones[1] * found[0] - ones[0] * found[1]) / determinant;
  vector_add(size, a, self->anchor.responses[0], pressure);
  vector_add(size, b, self->anchor.responses[1], pressure);
}

// Under a small wavenumber b that mode's eigenvalue, about b squared, drowns in the rounding of the
// factors. The kernels keep it, since they find the mode's gradient first.
static bool find_mode(HybridPoisson *self, Pool *pool, const Boundary *span, Error *error) {
  const Space *space = self->boundary->space;
  double *gradient = pool_doubles(pool, space->field_size);
  self->mode = pool_doubles(pool, space->pressure_size);
  self->image = pool_doubles(pool, space->pressure_size);
  if (!pool_agree(pool, space->mesh->comm, error)) return false;
  vector_fill(space->pressure_size, 1, self->mode);
  condensation_solve(self->factored, self->mode);
  divergence_transpose(space, self->mode, gradient);
  boundary_load_to_field(self->boundary, gradient, gradient);
  divergence_add(space, 1, gradient, self->image);
  vector_zero(span->space->field_size, gradient);
  spanwise_divergence_transpose_add(space, span->spanwise, self->mode, gradient);
  boundary_load_to_field(span, gradient, gradient);
  spanwise_divergence_add(space, span->spanwise, gradient, self->image);
  self->energy = mesh_sum(space->mesh, vector_dot(space->pressure_size, self->mode, self->image));
  return true;
}

// Adds as much of the mode as leaves the residual orthogonal to it.
static void solve_with_mode(const HybridPoisson *self, double *pressure) {
  const Space *space = self->boundary->space;
  const size_t size = space->pressure_size;
  const double wanted = vector_dot(size, self->mode, pressure);
  condensation_solve(self->factored, pressure);
  const double lack = mesh_sum(space->mesh, wanted - vector_dot(size, self->image, pressure));
  vector_add(size, lack / self->energy, self->mode, pressure);
}

void hybrid_poisson_solve(const HybridPoisson *self, double *pressure) {
  if (self->mode)
    solve_with_mode(self, pressure);
  else
    condensation_solve(self->factored, pressure);
  if (solver_ignores_constant(self->boundary)) lift_anchor(self, pressure);
}

bool hybrid_poisson_create(Pool *pool, VelocityBoundaries velocity, const Dissection *dissection,
                           const Copies *copies, HybridPoisson **created, Error *error) {
  const Boundary *boundary = velocity.plane;
  const Space *space = boundary->space;
  HybridPoisson plan = {boundary, .anchored = -1};
  if (solver_ignores_constant(boundary) && parallel_rank(space->mesh->comm) == 0) plan.anchored = 0;
  for (int i = 0; i < 2; i++) plan.anchor.responses[i] = pool_doubles(pool, space->pressure_size);
  HybridPoisson *self = *created = pool_take(pool, 1, sizeof *self);
  if (!condensation_create(pool, velocity, dissection, copies, plan.anchored, &plan.factored,
                           error))
    return false;
  *self = plan;
  if (solver_ignores_constant(boundary)) prepare_anchor(self);
  return !velocity.span || boundary->has_outflow || find_mode(self, pool, velocity.span, error);
}
