#include "adjoint/stability/mode_sensitivity.h"

#include <math.h>

#include "base/vector.h"
#include "sem/stepping/reaction.h"

// Two searches have found the same eigenvalue if their multipliers are within so many residuals, or
// rounding errors. Modes of unit norm whose product is below the last figure belong to different
// ones.
static const double PAIR_SLACK = 1e4, ROUNDING = 1e-9, LEAST_PRODUCT = 1e-10;
// Of a central difference, relative to the base.
static const double DIFFERENCE = 1e-5;

// A vector of Arnoldi's has at least so many arrays of all fields.
enum { FIELDS_A_STATE = 3 };

static const BaseFlow *base_of(const ModeSensitivities *self) {
  return self->spectrum->run->base;
}

bool mode_sensitivities_init(ModeSensitivities *self, const Spectrum *spectrum, MarchSizes march,
                             StateParts *parts, Error *error) {
  const BaseFlow *base = spectrum->run->base;
  const Space *own = &base->own->operators->whole;
  const size_t size = base_flow_space(base)->field_size;
  const int count = spectrum->search.limits.count;
  Pool *pool = parts->pool;
  *self = (ModeSensitivities){.modes = pool_take(pool, count, sizeof *self->modes),
                              .spectrum = spectrum,
                              .flow = flow_without_subcycling(base->own),
                              .load = complex_field_create(pool, size),
                              .scratch = {pool_doubles(pool, size), pool_doubles(pool, size)}};
  parts_add_plain(parts, "found", &self->found, sizeof self->found);
  for (ModeSensitivity *mode = self->modes; mode && mode < self->modes + count; mode++) {
    parts_add_plain(parts, "kind", &mode->kind, sizeof mode->kind);
    mode->wavemaker = parts_add_array(parts, "wavemaker", PART_FIELD, own->mesh->node_count);
    mode->by_base = complex_field_declare(parts, "by_base", own->field_size);
    mode->by_force = complex_field_declare(parts, "by_force", own->field_size);
  }
  // Arnoldi's basis has served by then, and every rank's holds that many vectors.
  const Arnoldi *arnoldi = &spectrum->arnoldi;
  const int room = (arnoldi->sizes.subspace + 1) * FIELDS_A_STATE / 2;
  if (march.subspace >= room) march.subspace = room - 1;
  const ShiftedPlan plan = {march, true, parts, spectrum->search.watch, arnoldi->basis.vectors,
                            NULL};
  return pool_agree(pool, own->mesh->comm, error) &&
         (self->flow.operators->problem.filtering.kind == FILTERING_EXPLICIT ||
          shifted_create(&self->flow, plan, &self->solver, error));
}

void mode_sensitivities_free(ModeSensitivities *self) {
  shifted_destroy(&self->solver);
}

// The square of a mode's speed at a node.
static double square_at(const BaseFlow *base, ComplexField mode, size_t node) {
  const Mesh *mesh = base->flow.space->mesh;
  const size_t last = base_flow_space(base)->field_size - mesh->node_count;
  double square =
      base->spanwise ? pow(mode.real[last + node], 2) + pow(mode.imaginary[last + node], 2) : 0;
  for (size_t at = node; at < base->flow.space->field_size; at += mesh->node_count)
    square += pow(mode.real[at], 2) + pow(mode.imaginary[at], 2);
  return square;
}

// load += sign times the derivative of a' J(U) v by U. Second derivatives are symmetric, so that is
// the derivative of J(U)' a along v. Convection's J is linear in U, and the sources take a
// difference.
static void add_second_derivative(const ModeSensitivities *self, double sign, const double *direct,
                                  const double *adjoint, double *load) {
  const BaseFlow *base = base_of(self);
  const Space *whole = base_flow_space(base);
  const size_t size = whole->field_size;
  double *moved = self->scratch[0], *part = self->scratch[1];
  const double norm = space_norm(whole, base->values),
               distance = DIFFERENCE * (norm > 0 ? norm : 1);
  const FlowState beside = jacobian_base(&base->flow, moved);
  vector_zero(size, part);
  for (int side = -1; side <= 1; side += 2) {
    vector_copy(size, base->values, moved);
    vector_add(size, side * distance, direct, moved);
    reaction_add_transpose(base->flow.data, &beside, adjoint, part);
    vector_scale(size, side < 0 ? -1 : 0.5 / distance, part);
  }
  convection_transpose_subtract(base->flow.operators->convection, direct, adjoint, part, NULL);
  vector_add(size, sign, part, load);
}

static void find_load(const ModeSensitivities *self, ComplexField v, ComplexField a,
                      double complex product) {
  const size_t size = base_flow_space(base_of(self))->field_size;
  const ComplexField load = self->load;
  complex_field_zero(size, load);
  add_second_derivative(self, 1, v.real, a.real, load.real);
  add_second_derivative(self, -1, v.imaginary, a.imaginary, load.real);
  add_second_derivative(self, 1, v.real, a.imaginary, load.imaginary);
  add_second_derivative(self, 1, v.imaginary, a.real, load.imaginary);
  complex_field_scale(size, 1 / product, load);
}

// A base with no steady response is no failure of the modes.
static bool solve_for_force(ModeSensitivities *self, ModeSensitivity *mode, Error *error) {
  const Operators *operators = self->flow.operators;
  ShiftedSolve solve = {.transposed = true, .tolerance = self->spectrum->search.limits.tolerance};
  Error ignored; // the command says why the field is missing
  if (!self->is_prepared &&
      !(self->is_prepared = shifted_prepare(self->solver, base_of(self)->values, 0, error)))
    return error->inevitable;
  if (!shifted_solve(self->solver, &solve, self->load, error)) return error->inevitable;
  if (!shifted_check(self->solver, solve, &ignored)) return true;
  mode->kind = SENSITIVITY_BY_FORCE;
  complex_field_copy(operators->whole.field_size, self->load, mode->by_force);
  for (int i = 0; i < operators->field_count; i++) {
    const Field *field = &operators->fields[i];
    complex_field_scale(field->space.field_size, self->flow.data->fields[i].source_factor,
                        (ComplexField){mode->by_force.real + field->start,
                                       mode->by_force.imaginary + field->start});
  }
  return true;
}

static bool find_one(ModeSensitivities *self, int64_t index, Error *error) {
  const Spectrum *spectrum = self->spectrum;
  const BaseFlow *base = base_of(self);
  const Space *own = &self->flow.operators->whole;
  const Eigenmode *direct = &spectrum->modes[SIDE_DIRECT][index],
                  *adjoint = &spectrum->modes[SIDE_ADJOINT][index];
  const double complex product =
      complex_field_product(base_flow_space(base), adjoint->field, direct->field);
  const double gap =
      cabs(spectrum_multiplier(spectrum, adjoint) / spectrum_multiplier(spectrum, direct) - 1);
  ModeSensitivity *mode = &self->modes[index];
  mode->kind = SENSITIVITY_UNPAIRED;
  if (cabs(product) < LEAST_PRODUCT ||
      gap > PAIR_SLACK * (direct->residual + adjoint->residual + ROUNDING))
    return true;
  mode->kind = SENSITIVITY_BY_BASE;
  for (LocalIndex node = 0; node < own->mesh->node_count; node++)
    mode->wavemaker[node] =
        sqrt(square_at(base, direct->field, node) * square_at(base, adjoint->field, node)) /
        cabs(product);
  find_load(self, direct->field, adjoint->field, product);
  space_load_to_field(own, self->load.real, mode->by_base.real);
  space_load_to_field(own, self->load.imaginary, mode->by_base.imaginary);
  return !self->solver || solve_for_force(self, mode, error);
}

bool mode_sensitivities_find(ModeSensitivities *self, Error *error) {
  const int count = self->spectrum->search.limits.count;
  while (self->found < count) {
    if (!find_one(self, self->found, error)) return false;
    if (++self->found < count && !watch_rest(self->spectrum->search.watch, true, error))
      return false;
  }
  return true;
}
