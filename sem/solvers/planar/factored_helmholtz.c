#include "sem/solvers/planar/factored_helmholtz.h"

#include <math.h>

#include "base/vector.h"

// Of the ladder, for each doubling of beta. More would save an iteration, and factor more often.
enum { RUNGS = 8 };
static const double ROUNDING = 1e-15;

// How a field's constraints relate its components, from the cheapest to the dearest.
typedef enum {
  ALIKE,    // they share a factor, and one pass over it
  DISTINCT, // each has its own, as beside a symmetry plane along an axis
  COUPLED,  // one holds both, as beside a slanted plane or a turned periodic face
} Relation;

typedef struct {
  int64_t last_use; // zero if it holds nothing
  double beta, diffusivity;
  double *rates;     // [node], if the field has H
  Cholesky parts[2]; // the second for distinct components
} KeptFactor;

struct FactoredHelmholtz {
  const Boundary *boundary;
  const NodalFronts *nodal;
  int part_count, sides; // of a factor, and of each solve with a part
  KeptFactor kept[KEPT_FACTORS];
  int64_t uses;
  double *correction; // a field
};

static Relation relate(const CopyMaps *maps) {
  const Mesh *mesh = maps->space->mesh;
  Relation relation = ALIKE;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    copy_maps_gather(maps, element);
    for (int i = 0; i < mesh->element_size; i++) {
      if (copy_maps_entry(maps, i, 0, 1) != 0 || copy_maps_entry(maps, i, 1, 0) != 0)
        return COUPLED;
      if (copy_maps_entry(maps, i, 0, 0) != copy_maps_entry(maps, i, 1, 1)) relation = DISTINCT;
    }
  }
  return relation;
}

static bool find_relation(const Boundary *boundary, Relation *relation, Error *error) {
  const Mesh *mesh = boundary->space->mesh;
  *relation = ALIKE;
  if (boundary->space->components == 1) return true;
  Pool scratch = {0};
  const CopyMaps maps = copy_maps_create(&scratch, boundary);
  const bool ready = pool_agree(&scratch, mesh->comm, error);
  if (ready) *relation = (Relation)mesh_max(mesh, relate(&maps));
  pool_free(&scratch);
  return ready;
}

bool factored_helmholtz_create(Pool *pool, const Boundary *boundary, PlanarLayout *layout,
                               FactoredHelmholtz **created, Error *error) {
  const Space *space = boundary->space;
  Relation relation = ALIKE;
  if (!find_relation(boundary, &relation, error)) return false;
  const int width = relation == COUPLED ? 2 : 1;
  NodalFronts *nodal = &layout->nodal[width - 1];
  if (!nodal->width &&
      !nodal_fronts_init(nodal, pool, &layout->dissection, &layout->copies, width, error))
    return false;
  FactoredHelmholtz plan = {.boundary = boundary,
                            .nodal = nodal,
                            .part_count = relation == DISTINCT ? 2 : 1,
                            .sides = relation == ALIKE ? space->components : 1,
                            .correction = pool_doubles(pool, space->field_size)};
  for (KeptFactor *kept = plan.kept; kept < plan.kept + KEPT_FACTORS; kept++) {
    kept->rates = pool_doubles(pool, space->mesh->node_count);
    for (int i = 0; i < plan.part_count; i++)
      kept->parts[i] = cholesky_create(pool, &nodal->fronts);
  }
  *created = pool_take(pool, 1, sizeof plan);
  if (!pool_agree(pool, space->mesh->comm, error)) return false;
  **created = plan;
  return true;
}

static bool holds(const KeptFactor *kept, const Mesh *mesh, HelmholtzTerms terms) {
  if (!kept->last_use || kept->beta != terms.beta || kept->diffusivity != terms.diffusivity)
    return false;
  bool differs = false;
  for (LocalIndex node = 0; terms.rates && node < mesh->node_count; node++)
    differs |= kept->rates[node] != terms.rates[node];
  return !terms.rates || mesh_max(mesh, differs) == 0;
}

// A new factor takes the place of the one that has been idle the longest. NULL on failure.
static KeptFactor *find_factor(FactoredHelmholtz *self, HelmholtzTerms terms, const char *name,
                               Error *error) {
  const Mesh *mesh = self->boundary->space->mesh;
  KeptFactor *idlest = self->kept;
  for (KeptFactor *kept = self->kept; kept < self->kept + KEPT_FACTORS; kept++) {
    if (holds(kept, mesh, terms)) return kept;
    if (kept->last_use < idlest->last_use) idlest = kept;
  }
  idlest->last_use = 0;
  idlest->beta = terms.beta;
  idlest->diffusivity = terms.diffusivity;
  if (terms.rates) vector_copy(mesh->node_count, terms.rates, idlest->rates);
  for (int i = 0; i < self->part_count; i++)
    if (!nodal_matrix_factor(&idlest->parts[i], self->nodal, self->boundary, i, terms, name, error))
      return NULL;
  return idlest;
}

static void apply_inverse(const FactoredHelmholtz *self, const KeptFactor *factor,
                          const double *load, double *field) {
  const NodalFronts *nodal = self->nodal;
  const size_t size = (size_t)nodal->width * nodal->fronts.mesh->node_count;
  const size_t stride = nodal->fronts.slot_count;
  for (int part = 0; part < self->part_count; part++) {
    vector_zero(self->sides * stride, nodal->vectors);
    for (int side = 0; side < self->sides; side++)
      for (size_t i = 0; i < size; i++)
        nodal->vectors[side * stride + nodal->slots[i]] = load[(part + side) * size + i];
    cholesky_solve(&factor->parts[part], self->sides, nodal->vectors);
    for (int side = 0; side < self->sides; side++)
      for (size_t i = 0; i < size; i++)
        field[(part + side) * size + i] = nodal->vectors[side * stride + nodal->slots[i]];
  }
  boundary_mask(self->boundary, field);
}

// Chebyshev's iteration takes so many solves with the factor of another beta.
static int count_solves(double beta, double of_factor) {
  if (beta == of_factor) return 1;
  const double radius = (beta - of_factor) / of_factor / 2;
  return (int)ceil(acosh(1 / ROUNDING) / acosh((1 + radius) / fabs(radius)));
}

// The matrix is the factor's, K, plus excess B. So the eigenvalues of K^-1 times it lie between 1
// and beta over the factor's, and a residual follows from the last without the stiffness.
static void iterate(const FactoredHelmholtz *self, const KeptFactor *factor, double beta,
                    double *residual, double *field) {
  const Space *space = self->boundary->space;
  const double excess = beta - factor->beta, radius = excess / factor->beta / 2;
  const int count = count_solves(beta, factor->beta);
  vector_zero(space->field_size, field);
  for (int i = 0; i < count; i++) {
    const double length = 1 / (1 + radius + radius * cos(M_PI * (i + 0.5) / count));
    apply_inverse(self, factor, residual, self->correction);
    vector_add(space->field_size, length, self->correction, field);
    vector_scale(space->field_size, 1 - length, residual);
    space_add_weighed(space, -length * excess, self->correction, residual);
  }
}

// The start-up of a third-order scheme stays within a factor of two.
static double beta_of_factor(HelmholtzSolve solve) {
  if (solve.usual_beta == 0) return exp2(round(RUNGS * log2(solve.beta)) / RUNGS);
  return fabs(log2(solve.beta / solve.usual_beta)) < 1 ? solve.usual_beta : solve.beta;
}

int factored_helmholtz_passes(const FactoredHelmholtz *self, HelmholtzSolve solve) {
  return self->part_count * count_solves(solve.beta, beta_of_factor(solve));
}

bool factored_helmholtz_solve(FactoredHelmholtz *self, HelmholtzSolve solve, double *load,
                              double *field, Error *error) {
  const double beta = beta_of_factor(solve);
  const HelmholtzTerms terms = {beta, solve.diffusivity, solve.flux->rates};
  KeptFactor *factor = find_factor(self, terms, solve.name, error);
  if (!factor) return false;
  factor->last_use = ++self->uses;
  if (solve.imposed) boundary_values_lift(solve.imposed, solve.diffusivity, load);
  if (beta == solve.beta)
    apply_inverse(self, factor, load, field);
  else
    iterate(self, factor, solve.beta, load, field);
  if (solve.imposed) boundary_values_impose(solve.imposed, field);
  return true;
}
