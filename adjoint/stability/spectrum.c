#include "adjoint/stability/spectrum.h"

#include <math.h>

#include "adjoint/stability/polish.h"

// A vector is a blend of modes if one step turns it away from itself by more than its residual
// explains, and at a rate that would add up to a visible part of it over a run.
static const double BLEND_SLACK = 100, BLEND_SHARE = 1e-3;

// Modes are first polished at this residual. If that fails, Arnoldi's method gains the second
// factor before the next try.
static const double FIRST_GOAL = 1e-4, GOAL_FACTOR = 1e-2;
// Of the tolerance, without polishing: the flow is not normal, so its eigenvalues lag behind their
// residuals.
static const double LAST_MARGIN = 0.1;
// A polished mode is the one that was meant if its multiplier is within so many residuals of the
// rough one, and its field has this share in common with that.
static const double MOST_DRIFT = 100, LEAST_OVERLAP = 0.99;

// A frozen run that is too short to set the modes apart is lengthened by the first factor, and in
// all by the second at most.
enum { LENGTHENING = 4, MOST_LENGTHENING = 256 };

static const char *const SIDE_NAMES[SIDES] = {"direct", "adjoint"};

static const Space *whole_of(const Spectrum *self) {
  return base_flow_space(self->run->base);
}

static double horizon_of(const Spectrum *self) {
  return (double)self->run->plan.steps * self->run->base->flow.stepping.dt;
}

double complex spectrum_multiplier(const Spectrum *self, const Eigenmode *mode) {
  const double horizon = (double)self->given_steps * self->run->base->flow.stepping.dt;
  const double complex multiplier = cexp(mode->eigenvalue * horizon);
  const bool flips = cimag(mode->eigenvalue) == M_PI / horizon;
  return flips ? creal(multiplier) : multiplier;
}

// A run multiplies a mode by exp(eigenvalue T), which fixes the frequency only up to a multiple of
// 2 pi / T. About a frozen base, the phase that the mode gains in a single step picks that
// multiple. Leaves the pair's vector.
static bool describe(Spectrum *self, int index, Eigenmode *mode, bool *is_blend, Error *error) {
  Propagator *propagator = &self->propagators[self->progress.side];
  const RitzValue pair = self->arnoldi.values[index];
  const LinearMap step = propagator_of_step(propagator);
  const double steps = (double)self->run->plan.steps;
  const bool frozen = !self->run->plan.sweep;
  RitzFit fit = {0};
  arnoldi_vector(&self->arnoldi, index, self->vector.real, self->vector.imaginary);
  if ((frozen && !ritz_fit(&step, self->vector, self->image, &fit, error)) ||
      !propagator_field(propagator, self->vector, mode->field, error))
    return false;
  const double turns =
      frozen ? round((steps * carg(fit.quotient) - carg(pair.value)) / (2 * M_PI)) : 0;
  mode->eigenvalue = (clog(pair.value) + 2 * M_PI * I * turns) / horizon_of(self);
  mode->residual = pair.residual;
  *is_blend = fit.misfit > BLEND_SLACK * pair.residual + BLEND_SHARE / steps;
  eigenmode_normalize(whole_of(self), mode);
  return true;
}

static bool keep(void *context, int count, Error *error) {
  Spectrum *self = context;
  const int64_t side = self->progress.side;
  bool ignored = false;
  for (int i = 0; i < count; i++)
    if (!describe(self, i, &self->modes[side][i], &ignored, error)) return false;
  self->progress.found[side] = count;
  self->progress.applications[side] = *self->arnoldi.applications;
  return true;
}

static bool verify(Spectrum *self, int index, Error *error) {
  Eigenmode *mode = &self->modes[self->progress.side][index];
  bool is_blend = false;
  RitzFit fit;
  if (!describe(self, index, mode, &is_blend, error) ||
      !ritz_fit(&self->search.map, self->vector, self->image, &fit, error))
    return false;
  mode->residual = ritz_residual(fit, self->arnoldi.values[index].value);
  if (!ritz_verify(&self->search, index, mode->residual, error)) return false;
  if (!is_blend) return true;
  error_set(error, ERROR_RUN,
            "modes of different frequencies look alike after a run of length %g, and cannot be "
            "told apart; change that length a little",
            horizon_of(self));
  return error_mark_inevitable(error);
}

// Noise goes through the start-up, after which every step has the same weights. A resumed search
// needs that too, since its vectors do not hold the weights.
static bool begin(Spectrum *self, Error *error) {
  Propagator *propagator = &self->propagators[self->progress.side];
  self->run->plan.steps = self->progress.steps;
  self->search.name = SIDE_NAMES[self->progress.side];
  self->search.map = propagator_of_run(propagator);
  if (!base_flow_noise(self->run->base, self->rough.field.real, error) ||
      !propagator_start(propagator, self->rough.field.real, LEVELS, self->vector.real, error))
    return false;
  if (!self->progress.has_begun)
    arnoldi_start(&self->arnoldi, &self->search.map, self->vector.real);
  self->progress.has_begun = true;
  return true;
}

// In a crowd, restarts drop the very vectors that would have led to the least stable mode. The
// direct search then starts again with a longer run, which the adjoint one keeps.
static bool converge(Spectrum *self, double goal, Error *error) {
  RitzSearch *search = &self->search;
  for (;;) {
    search->yields_to_crowd = !self->run->plan.sweep && self->progress.side == SIDE_DIRECT &&
                              self->progress.steps < MOST_LENGTHENING * self->given_steps;
    if (!ritz_converge(search, goal, error)) return false;
    if (!search->yields_to_crowd || !ritz_is_crowded(search)) return true;
    self->progress.steps *= LENGTHENING;
    self->progress.has_begun = self->progress.found[SIDE_DIRECT] = 0;
    if (!begin(self, error)) return false;
    watch_tell(search->watch, true,
               "direct  the modes lie too close together, so the search starts again with runs of "
               "length %g",
               horizon_of(self));
  }
}

static double overlap(const Spectrum *self, const Eigenmode *a, const Eigenmode *b) {
  return cabs(complex_field_dot(whole_of(self), a->field, b->field));
}

// Polishing finds the mode nearest to the rough one, which may be another's, or out of order.
static bool is_meant(const Spectrum *self, int index) {
  const Eigenmode *modes = self->modes[SIDE_DIRECT], *mode = &modes[index];
  const double horizon = horizon_of(self), slack = MOST_DRIFT * self->search.limits.tolerance;
  bool meant =
      (self->progress.surveys ? survey_has_found(&self->survey, index, mode->eigenvalue)
                              : cabs(mode->eigenvalue - self->rough.eigenvalue) * horizon <=
                                    MOST_DRIFT * self->progress.goal) &&
      overlap(self, mode, &self->rough) >= LEAST_OVERLAP;
  for (const Eigenmode *earlier = modes; meant && earlier < mode; earlier++) {
    const double complex gap = (mode->eigenvalue - earlier->eigenvalue) * horizon;
    meant =
        creal(gap) <= slack && (cabs(gap) > slack || overlap(self, mode, earlier) < LEAST_OVERLAP);
  }
  return meant;
}

static bool locate_next(Spectrum *self, Polish *polish, double complex *eigenvalue, Error *error) {
  const int index = (int)self->progress.polished;
  bool is_blend = false;
  *eigenvalue = NAN;
  return (self->progress.surveys ? survey_describe(&self->survey, index, &self->rough, error)
                                 : describe(self, index, &self->rough, &is_blend, error)) &&
         (is_blend || polish_locate(polish, &self->rough, eigenvalue, error));
}

// `bound` is a growth rate that the mode must reach.
static bool polish_next(Spectrum *self, Polish *polish, double bound, bool *polished,
                        Error *error) {
  const int index = (int)self->progress.polished;
  double complex eigenvalue = NAN;
  if (!locate_next(self, polish, &eigenvalue, error)) return false;
  *polished = creal(eigenvalue) >= bound;
  for (Side side = SIDE_DIRECT; *polished && (int)side < self->sides; side++) {
    Eigenmode *mode = &self->modes[side][index];
    self->progress.found[side] = index;
    if (!polish_mode(polish, side, eigenvalue, mode, error)) return false;
    *polished = mode->residual <= self->search.limits.tolerance && is_meant(self, index);
  }
  for (Side side = SIDE_DIRECT; *polished && (int)side < self->sides; side++) {
    const Eigenmode *mode = &self->modes[side][index];
    self->progress.found[side] = self->progress.polished = index + 1;
    watch_tell(self->search.watch, true, "%s  polished  eigenvalue %d: %.8g %+.8gi  residual %.1e",
               SIDE_NAMES[side], index + 1, creal(mode->eigenvalue), cimag(mode->eigenvalue),
               mode->residual);
  }
  return true;
}

// Gives whether it has, and a growth rate that no other mode exceeds.
static bool find_rough_modes(Spectrum *self, Polish *polish, bool *found, double *bound,
                             Error *error) {
  const double tolerance = self->search.limits.tolerance;
  if (self->progress.surveys)
    return survey_search(&self->survey, polish->factored, found, error) &&
           survey_bound_others(&self->survey, bound, error);
  if (!converge(self, fmax(self->progress.goal, tolerance), error)) return false;
  *found = !ritz_is_challenged(&self->search);
  *bound = log(arnoldi_challenge(&self->arnoldi, tolerance)) / horizon_of(self);
  return true;
}

// Finds rough modes and polishes them, which ends the whole search if it succeeds.
static bool try_polish(Spectrum *self, Polish *polish, Error *error) {
  const KrylovLimits limits = self->search.limits;
  double bound = 0;
  bool polished = false;
  if (!find_rough_modes(self, polish, &polished, &bound, error)) return false;
  self->progress.applications[SIDE_DIRECT] = *self->arnoldi.applications;
  while (polished && self->progress.polished < limits.count)
    if (!polish_next(self, polish, bound, &polished, error) ||
        (polished && self->progress.polished < limits.count &&
         !watch_rest(self->search.watch, true, error)))
      return false;
  if (polished) self->progress.side = self->sides;
  return true;
}

// Each try that fails is followed by a surer one.
static bool polish_modes(Spectrum *self, Error *error) {
  Polish polish;
  bool working = polish_init(&polish, self->propagators, self->search.limits.tolerance, error);
  while (working && self->progress.goal > 0) {
    working = try_polish(self, &polish, error);
    if (!working || self->progress.side == self->sides) break;
    self->progress.polished = self->progress.found[SIDE_DIRECT] =
        self->progress.found[SIDE_ADJOINT] = 0;
    if (!self->progress.surveys) self->progress.goal *= GOAL_FACTOR;
    if (self->progress.goal <= self->search.limits.tolerance) self->progress.goal = 0;
    self->progress.surveys = false;
  }
  polish_free(&polish);
  return working;
}

static bool search_side(Spectrum *self, Error *error) {
  const KrylovLimits limits = self->search.limits;
  if (!begin(self, error) || (self->progress.goal > 0 && !polish_modes(self, error))) return false;
  if (self->progress.side == self->sides) return true;
  if (!converge(self, LAST_MARGIN * limits.tolerance, error) || !keep(self, limits.count, error))
    return false;
  for (int i = 0; i < limits.count; i++)
    if (!verify(self, i, error)) return false;
  self->progress.is_challenged |= ritz_is_challenged(&self->search);
  self->progress.side++;
  self->progress.has_begun = false;
  return true;
}

bool spectrum_find(Spectrum *self, Error *error) {
  while (self->progress.side < self->sides) {
    const char *name = SIDE_NAMES[self->progress.side];
    if (!search_side(self, error))
      return error->kind != ERROR_SUSPENDED && error_prefix(error, "the %s problem: ", name);
    if (!watch_rest(self->search.watch, true, error)) return false;
  }
  return true;
}

static Eigenmode *declare_modes(StateParts *parts, int count, size_t size) {
  Eigenmode *modes = pool_take(parts->pool, count, sizeof *modes);
  for (Eigenmode *mode = modes; mode && mode < modes + count; mode++) {
    parts_add_plain(parts, "eigenvalue", &mode->eigenvalue, sizeof mode->eigenvalue);
    parts_add_plain(parts, "residual", &mode->residual, sizeof mode->residual);
    mode->field = complex_field_declare(parts, "mode", size);
  }
  return modes;
}

// The vectors of both sides are laid out alike.
bool spectrum_init(Spectrum *self, LinearRun *run, KrylovLimits limits, bool with_adjoint,
                   StateParts *parts, Error *error) {
  const Space *whole = base_flow_space(run->base);
  Pool *pool = parts->pool;
  *self = (Spectrum){.run = run,
                     .sides = 1 + with_adjoint,
                     .search = {.quantity = "multiplier",
                                .arnoldi = &self->arnoldi,
                                .limits = limits,
                                .watch = run->plan.watch,
                                .keep = keep,
                                .context = self}};
  for (Side side = SIDE_DIRECT; (int)side < self->sides; side++) {
    self->modes[side] = declare_modes(parts, limits.count, whole->field_size);
    if (!propagator_init(&self->propagators[side], pool, run, side, error)) return false;
  }
  const size_t size = self->propagators->packing.size;
  if (!run->plan.sweep &&
      factored_operator_suits(whole->mesh->dimension, run->base->flow.operators->solver->methods))
    self->progress.goal = FIRST_GOAL;
  self->progress.surveys =
      self->progress.goal > 0 &&
      run->base->flow.operators->problem.filtering.kind != FILTERING_EXPLICIT &&
      survey_is_worthwhile((double)whole->mesh->total_elements * whole->mesh->element_size);
  if (self->progress.surveys && !survey_init(&self->survey, run, limits.count, parts, error))
    return false;
  self->progress.steps = self->given_steps = run->plan.steps;
  parts_add_plain(parts, "progress", &self->progress, sizeof self->progress);
  arnoldi_init(&self->arnoldi, parts, self->propagators->packing.slices,
               (ArnoldiSizes){limits.count, limits.subspace, false});
  self->vector = complex_field_create(pool, size);
  self->image = complex_field_create(pool, size);
  self->rough.field = complex_field_create(pool, whole->field_size);
  return pool_agree(pool, whole->mesh->comm, error);
}
