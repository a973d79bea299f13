#include "adjoint/newton/shifted.h"

#include <lapacke.h>
#include <math.h>

#include "adjoint/krylov/gmres.h"
#include "adjoint/krylov/packing.h"
#include "adjoint/newton/march.h"
#include "base/vector.h"
#include "sem/linear/factored_operator.h"

// A neutral mode, such as the mean of an insulated scalar, would make the matrix singular. So the
// factors have this share of the slow rate added to their shift, and refinement takes it out again.
static const double LEAST_SHIFT = 1e-8;
// A pass costs little beside the factors.
static const double LOOSEST_REFINEMENT = 1e-6;
// Rounding may keep a solve from a tolerance that is tighter than this.
static const double ROUNDING = 1e-7;

struct ShiftedSolver {
  Pool pool;
  const Flow *flow;
  const Space *whole;
  const Watch *watch;
  const Conserved *conserved; // or NULL
  FlowState base;
  double complex shift;
  bool transposed;

  PackedField rate; // what a load drives, once it is balanced
  ComplexField load;
  double *pressure;

  FactoredOperator *factored; // made when it is first needed
  ComplexField given;
  double *responses; // the LU factors of the conserved means of the solutions for uniform sources
  int *pivots;

  // In place of those.
  March march;
  Gmres *gmres;
  double *vector;
};

int shifted_field_count(bool factors, MarchSizes march) {
  return 3 + (factors ? 0 : 1 + march.subspace + GMRES_OTHER_VECTORS);
}

static ComplexField take_field(ShiftedSolver *self, bool is_complex) {
  const size_t size = self->whole->field_size;
  return is_complex ? complex_field_create(&self->pool, size)
                    : (ComplexField){pool_doubles(&self->pool, size), NULL};
}

static bool build(ShiftedSolver *self, ShiftedPlan plan, Error *error) {
  const Flow *flow = self->flow;
  const Mesh *mesh = self->whole->mesh;
  const bool factors = factored_operator_suits(mesh->dimension, flow->operators->solver->methods);
  self->load = take_field(self, plan.is_complex);
  self->pressure = pool_doubles(&self->pool, self->whole->pressure_size);
  if (factors) self->given = take_field(self, plan.is_complex);
  self->responses =
      pool_doubles(&self->pool, (size_t)self->whole->components * self->whole->components);
  self->pivots = pool_take(&self->pool, self->whole->components, sizeof *self->pivots);
  if (!packed_field_init(&self->rate, &self->pool, flow->operators, plan.is_complex, error))
    return false;
  if (factors) return true;
  march_init(&self->march, &self->pool, flow, plan.march.steps, plan.is_complex);
  self->vector = pool_doubles(&self->pool, self->rate.packing.size);
  self->gmres = gmres_create(plan.parts, self->rate.packing.slices, plan.march.subspace, plan.room,
                             plan.watch);
  return pool_agree(&self->pool, mesh->comm, error) &&
         pool_agree(plan.parts->pool, mesh->comm, error);
}

bool shifted_create(const Flow *flow, ShiftedPlan plan, ShiftedSolver **created, Error *error) {
  ShiftedSolver *self = *created = pool_create_owner(flow->space->mesh->comm, sizeof *self, error);
  if (!self) return false;
  self->flow = flow;
  self->whole = &flow->operators->whole;
  self->watch = plan.watch;
  self->conserved = plan.conserved;
  if (build(self, plan, error)) return true;
  shifted_destroy(created);
  return false;
}

void shifted_destroy(ShiftedSolver **self) {
  if (!*self) return;
  factored_operator_destroy(&(*self)->factored);
  pool_free(&(*self)->pool);
  *self = NULL;
}

static int conserved_count(const ShiftedSolver *self) {
  return self->conserved ? self->conserved->count : 0;
}

// Solves for the load plus a uniform source, in the rate, and leaves the solution's conserved
// means. Either may be NULL.
static bool respond(const ShiftedSolver *self, bool transposed, const double *load,
                    const double *source, Error *error) {
  const ComplexField field = self->rate.field;
  vector_zero(self->whole->field_size, field.real);
  if (source) conserved_add(self->conserved, 1, source, field.real);
  space_weigh(self->whole, 1, field.real, field.real);
  if (load) vector_add(self->whole->field_size, 1, load, field.real);
  if (!factored_operator_solve(self->factored, transposed, field, field, error)) return false;
  conserved_measure(self->conserved, field.real);
  return true;
}

static bool find_responses(const ShiftedSolver *self, Error *error) {
  const int count = conserved_count(self);
  for (int k = 0; k < count; k++) {
    double *column = self->responses + k * count;
    vector_zero(count, column);
    column[k] = 1;
    if (!respond(self, false, NULL, column, error)) return false;
    vector_copy(count, self->conserved->means, column);
  }
  if (count > 0)
    LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, count, count, self->responses, count, self->pivots);
  return true;
}

// In place. Conserved means take a second solve, with the uniform source that cancels them.
static bool invert(const ShiftedSolver *self, ComplexField load, Error *error) {
  const int count = conserved_count(self);
  if (count == 0)
    return factored_operator_solve(self->factored, self->transposed, load, load, error);
  double *source = self->conserved->means;
  if (!respond(self, self->transposed, load.real, NULL, error)) return false;
  LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, self->transposed ? 'T' : 'N', count, 1, self->responses,
                      count, self->pivots, source, count);
  vector_scale(count, -1, source);
  if (!respond(self, self->transposed, load.real, source, error)) return false;
  vector_copy(self->whole->field_size, self->rate.field.real, load.real);
  return true;
}

bool shifted_prepare(ShiftedSolver *self, const double *base, double complex shift, Error *error) {
  self->base = jacobian_base(self->flow, base);
  self->shift = shift;
  if (self->gmres) {
    march_prepare(&self->march, &self->base, shift);
    return true;
  }
  return (self->factored || factored_operator_create(self->flow, &self->factored, error)) &&
         factored_operator_factor(self->factored, &self->base,
                                  shift + LEAST_SHIFT * jacobian_slow_rate(self->flow, base),
                                  error) &&
         find_responses(self, error);
}

static bool balance_part(const ShiftedSolver *self, double *load, double *rate, Error *error) {
  Multipliers multipliers = {self->pressure, 0};
  vector_zero(self->whole->pressure_size, self->pressure);
  return !load || jacobian_balance(self->flow, load, &multipliers, rate, error);
}

static bool balance(const ShiftedSolver *self, ComplexField load, Error *error) {
  const ComplexField rate = self->rate.field;
  if (!balance_part(self, load.real, rate.real, error) ||
      !balance_part(self, load.imaginary, rate.imaginary, error))
    return false;
  if (self->conserved) conserved_remove(self->conserved, rate.real);
  return true;
}

// self->load = (s B - J) x. The rate is scratch.
static void multiply(const ShiftedSolver *self, ComplexField x) {
  const size_t size = self->whole->field_size;
  const ComplexField load = self->load, product = self->rate.field;
  jacobian_apply(self->flow, &self->base, self->transposed, x.real, product.real);
  if (x.imaginary)
    jacobian_apply(self->flow, &self->base, self->transposed, x.imaginary, product.imaginary);
  complex_field_copy(size, x, load);
  complex_field_scale(size, self->shift, load);
  complex_field_weigh(self->whole, load);
  complex_field_add(size, -1, product, load);
}

static bool admit(const ShiftedSolver *self, ComplexField x, Error *error) {
  if (self->conserved) conserved_remove(self->conserved, x.real);
  return jacobian_admit_change(self->flow, x.real, error) &&
         (!x.imaginary || jacobian_admit_change(self->flow, x.imaginary, error));
}

// Iterative refinement, for as long as a pass halves the residual.
static bool solve_by_factors(ShiftedSolver *self, ShiftedSolve *solve, ComplexField x,
                             Error *error) {
  const size_t size = self->whole->field_size;
  const ComplexField load = self->load;
  const double first = complex_field_norm(self->whole, self->rate.field);
  complex_field_copy(size, x, self->given);
  complex_field_copy(size, x, load);
  complex_field_zero(size, x);
  solve->reduction = first != 0;
  for (double before = INFINITY; solve->reduction > fmin(solve->tolerance, LOOSEST_REFINEMENT) &&
                                 solve->reduction < before / 2;) {
    before = solve->reduction;
    if (!invert(self, load, error)) return false;
    complex_field_add(size, 1, load, x);
    if (!admit(self, x, error)) return false;
    multiply(self, x);
    complex_field_scale(size, -1, load);
    complex_field_add(size, 1, self->given, load);
    if (!balance(self, load, error)) return false;
    solve->reduction = complex_field_norm(self->whole, self->rate.field) / first;
  }
  return watch_poll(self->watch, error);
}

static bool march_from(ShiftedSolver *self, const double *vector, Error *error) {
  packing_unpack(&self->rate.packing, vector);
  if (!march_run(&self->march, self->transposed, self->rate.field, self->watch, error))
    return false;
  if (self->conserved) conserved_remove(self->conserved, self->march.values.real);
  return true;
}

// The march preconditions from the right, so GMRES sees the true residual.
static bool march_and_multiply(void *context, const double *vector, double *image, Error *error) {
  ShiftedSolver *self = context;
  if (!march_from(self, vector, error)) return false;
  multiply(self, self->march.values);
  if (!balance(self, self->load, error)) return false;
  packing_pack(&self->rate.packing, image);
  return true;
}

static bool solve_by_steps(ShiftedSolver *self, ShiftedSolve *solve, ComplexField x, Error *error) {
  const LinearMap map = {self->whole->mesh->comm, self->rate.packing.size, march_and_multiply,
                         self};
  GmresResult result;
  self->march.flow.tolerance_limit =
      flow_tightened_for(self->flow, solve->tolerance).tolerance_limit;
  packing_pack(&self->rate.packing, self->vector);
  if (!gmres_solve(self->gmres, &map, (GmresLimits){solve->tolerance, MOST_GMRES_ITERATIONS},
                   self->vector, &result, error) ||
      !march_from(self, self->vector, error))
    return false;
  complex_field_copy(self->whole->field_size, self->march.values, x);
  solve->reduction = result.reduction;
  return true;
}

bool shifted_solve(ShiftedSolver *self, ShiftedSolve *solve, ComplexField field, Error *error) {
  self->transposed = solve->transposed;
  return balance(self, field, error) &&
         (self->gmres ? solve_by_steps : solve_by_factors)(self, solve, field, error);
}

bool shifted_check(const ShiftedSolver *self, ShiftedSolve solve, Error *error) {
  if (solve.reduction <= fmax(solve.tolerance, ROUNDING)) return true;
  error_set(error, ERROR_RUN,
            "the linearized flow could not be solved, as its residual fell only to %.1e of the "
            "first; it has a neutral mode there%s",
            solve.reduction,
            self->gmres ? ", or else it needs more steps or a larger subspace in [STEADY]" : "");
  return error_mark_inevitable(error);
}
