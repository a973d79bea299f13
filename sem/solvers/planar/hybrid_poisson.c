#include "sem/solvers/planar/hybrid_poisson.h"

#include <cblas.h>
#include <math.h>

#include "base/parallel.h"
#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/solvers/planar/cholesky.h"
#include "sem/space/metric.h"

// Without an outflow E is singular, or on curved elements nearly so. What is factored is then
// F = E + z z', where z is 1 on one element, the anchor. (In two dimensions E has no units.)
typedef struct {
  double *responses[2];  // F^-1 1 and F^-1 z
  double products[2][2]; // of 1 and z with each of those
} Anchor;

struct HybridPoisson {
  const Boundary *boundary;
  Fronts fronts;
  Cholesky cholesky;
  double *vector;      // [slot]
  LocalIndex anchored; // the element, or -1
  Anchor anchor;
};

// One end of the tie between copies `number` and `number + 1` of a node, for one component.
typedef struct {
  int point, component, number, sign;
} Tie;

// For an element's corners, which have two ties for each component, and the rest of its sides.
enum { MOST_TIES = 2 * 2 * 4 * MAX_ORDER };

// What the element's unknowns and matrices are made from.
typedef struct {
  const HybridPoisson *poisson;
  const Copies *copies;
  CopyMaps maps;
  double *rows;   // [unknown][component][element_size], of [D; C] B^-1/2
  double *metric; // [component][axis][pressure], with the weights
  double *roots;  // [element_size], of B^-1
} Assembly;

static int list_ties(const Assembly *assembly, LocalIndex element, Tie *ties) {
  const Boundary *boundary = assembly->poisson->boundary;
  const Mesh *mesh = boundary->space->mesh;
  const LocalIndex *nodes = mesh_nodes_of(mesh, element);
  const int *numbers = assembly->copies->numbers + (size_t)element * mesh->element_size;
  int count = 0;
  for (int point = 0; point < mesh->element_size; point++)
    for (int c = 0; c < 2; c++) {
      if (boundary->free_inverse_mass[c * mesh->node_count + nodes[point]] == 0) continue;
      if (numbers[point] > 0) ties[count++] = (Tie){point, c, numbers[point] - 1, -1};
      if (numbers[point] + 1 < assembly->copies->counts[nodes[point]])
        ties[count++] = (Tie){point, c, numbers[point], 1};
    }
  return count;
}

// The pressures come first. Their names are negative, unlike the nodes'.
static int list_unknowns(const void *context, LocalIndex element, Unknown *unknowns) {
  const Assembly *assembly = context;
  const Space *space = assembly->poisson->boundary->space;
  const Mesh *mesh = space->mesh;
  for (int i = 0; i < space->element_pressures; i++)
    *unknowns++ = (Unknown){-1 - mesh->element_ids[element], i, 1};
  Tie ties[MOST_TIES];
  const int count = list_ties(assembly, element, ties);
  for (const Tie *tie = ties; tie < ties + count; tie++)
    *unknowns++ = (Unknown){mesh->node_ids[mesh_nodes_of(mesh, element)[tie->point]],
                            2 * tie->number + tie->component, 2};
  return space->element_pressures + count;
}

// The row of D T B^-1/2 for one pressure.
static void fill_divergence_row(const Assembly *assembly, int pressure, double *row) {
  const Space *space = assembly->poisson->boundary->space;
  const int size = space->mesh->element_size, pressures = space->element_pressures;
  double *load = space->scratch, *gradient = load + 2 * size;
  vector_zero(2 * (size_t)pressures, gradient);
  for (int c = 0; c < 2; c++) {
    for (int at = pressure; at < 2 * pressures; at += pressures)
      gradient[at] = assembly->metric[2 * c * pressures + at];
    basis_evaluate_transpose(space->to_pressure, ALL_AXES, NULL, gradient, load + c * size);
  }
  for (int c = 0; c < 2; c++)
    for (int i = 0; i < size; i++)
      row[c * size + i] =
          assembly->roots[i] * (load[i] * copy_maps_entry(&assembly->maps, i, 0, c) +
                                load[size + i] * copy_maps_entry(&assembly->maps, i, 1, c));
}

static void fill_matrix(const void *context, LocalIndex element, double *matrix) {
  const Assembly *assembly = context;
  const Space *space = assembly->poisson->boundary->space;
  const int size = space->mesh->element_size, pressures = space->element_pressures;
  Tie ties[MOST_TIES];
  const int count = pressures + list_ties(assembly, element, ties);
  space_element_mass(space, element, assembly->roots);
  for (int i = 0; i < size; i++) assembly->roots[i] = 1 / sqrt(assembly->roots[i]);
  copy_maps_gather(&assembly->maps, element);
  for (int i = 0; i < 4; i++)
    metric_weighted_entry(space->divergence, space->to_pressure, element, i % 2, i / 2,
                          assembly->metric + i * pressures);
  double *row = assembly->rows;
  for (int i = 0; i < pressures; i++, row += 2 * size) fill_divergence_row(assembly, i, row);
  for (const Tie *tie = ties; tie < ties + count - pressures; tie++, row += 2 * size) {
    vector_zero(2 * (size_t)size, row);
    row[tie->component * size + tie->point] = tie->sign * assembly->roots[tie->point];
  }
  cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, count, 2 * size, 1, assembly->rows, 2 * size,
              0, matrix, count);
  for (int j = 0; element == assembly->poisson->anchored && j < pressures; j++)
    for (int i = j; i < pressures; i++) matrix[j * count + i] += 1;
}

// An element's pressures are pivots of one front, and keep their order there.
static void apply_inverse(const HybridPoisson *self, double *pressure) {
  const Space *space = self->boundary->space;
  const size_t size = space->element_pressures;
  vector_zero(self->fronts.slot_count, self->vector);
  for (LocalIndex element = 0; element < space->mesh->element_count; element++)
    vector_copy(size, pressure + element * size,
                self->vector + fronts_slots_of(&self->fronts, element)[0]);
  cholesky_solve(&self->cholesky, 1, self->vector);
  for (LocalIndex element = 0; element < space->mesh->element_count; element++)
    vector_copy(size, self->vector + fronts_slots_of(&self->fronts, element)[0],
                pressure + element * size);
}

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
    apply_inverse(self, anchor->responses[i]);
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

void hybrid_poisson_solve(const HybridPoisson *self, double *pressure) {
  apply_inverse(self, pressure);
  if (!self->boundary->has_outflow) lift_anchor(self, pressure);
}

static bool factor(HybridPoisson *self, Pool *pool, Pool *scratch, const Dissection *dissection,
                   const Copies *copies, Error *error) {
  const Space *space = self->boundary->space;
  const Mesh *mesh = space->mesh;
  const int most = space->element_pressures + MOST_TIES;
  const Assembly assembly = {self,
                             copies,
                             copy_maps_create(scratch, self->boundary),
                             pool_doubles(scratch, (size_t)most * 2 * mesh->element_size),
                             pool_doubles(scratch, 4 * (size_t)space->element_pressures),
                             pool_doubles(scratch, mesh->element_size)};
  if (!pool_agree(scratch, mesh->comm, error) ||
      !fronts_init(&self->fronts, pool, dissection,
                   (ElementUnknowns){most, list_unknowns, &assembly}, error))
    return false;
  self->cholesky = cholesky_create(pool, &self->fronts);
  self->vector = pool_doubles(pool, self->fronts.slot_count);
  for (int i = 0; i < 2; i++) self->anchor.responses[i] = pool_doubles(pool, space->pressure_size);
  return pool_agree(pool, mesh->comm, error) &&
         cholesky_factor(&self->cholesky, (ElementMatrices){"pressure", fill_matrix, &assembly},
                         error);
}

bool hybrid_poisson_create(Pool *pool, const Boundary *boundary, const Dissection *dissection,
                           const Copies *copies, HybridPoisson **created, Error *error) {
  MPI_Comm comm = boundary->space->mesh->comm;
  HybridPoisson *self = *created = pool_take(pool, 1, sizeof *self);
  if (!pool_agree(pool, comm, error)) return false;
  self->boundary = boundary;
  self->anchored = !boundary->has_outflow && parallel_rank(comm) == 0 ? 0 : -1;
  Pool scratch = {0};
  const bool factored = factor(self, pool, &scratch, dissection, copies, error);
  pool_free(&scratch);
  if (factored && !boundary->has_outflow) prepare_anchor(self);
  return factored;
}
