#include "sem/solvers/planar/condensation.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/operators/spanwise_divergence.h"
#include "sem/solvers/planar/cholesky.h"
#include "sem/space/metric.h"

// An entry of B^-1 C': what a multiplier adds to the velocity of one copy of a node.
typedef struct {
  int slot;
  int place;         // of that copy among the numbers of a batch's component
  double weights[2]; // of u and v; or the first alone, of w
} Coupling;

struct Condensation {
  const Boundary *boundary;
  const Boundary *span; // or NULL
  Fronts fronts;
  Cholesky cholesky;
  double *multipliers; // [slot]
  Lanes *inverses;     // [batch]: of the Cholesky factors of F's blocks, row by row
  Coupling *couplings;
  size_t *starts;      // [element + 1]: among those
  size_t *span_starts; // the same for those of w, which come after all others
  Lanes *work;         // the pressure of a batch
  Lanes *span_work;    // and its w
};

// One end of the tie between copies `number` and `number + 1` of a node, for one component.
typedef struct {
  int point, component, number, sign;
} Tie;

// The component along z.
enum { SPAN = 2 };

// For each component an element has two ties at a corner, and one at any other node of its sides.
enum { MOST_TIES = (SPAN + 1) * 4 * (MAX_ORDER + 1) };

// What the element's unknowns and matrices are made from.
typedef struct {
  const Condensation *self;
  const Copies *copies;
  LocalIndex anchored;
  CopyMaps maps;
  double *rows;   // [unknown][component][element_size], of [D; C] B^-1/2
  double *metric; // [component][axis][pressure], with the weights
  double *masses; // [pressure], with a wavenumber
  double *roots;  // [element_size], of B^-1
  double *matrix; // the element's, with its pressures first
} Assembly;

static size_t triangle_size(const Space *space) {
  return (size_t)space->element_pressures * (space->element_pressures + 1) / 2;
}

static int row_size(const Condensation *self) {
  return (self->span ? 3 : 2) * self->boundary->space->mesh->element_size;
}

// The ties of one boundary's components, which are numbered from `first`.
static int list_ties_of(const Assembly *assembly, const Boundary *boundary, int first,
                        LocalIndex element, Tie *ties) {
  const Mesh *mesh = boundary->space->mesh;
  const LocalIndex *nodes = mesh_nodes_of(mesh, element);
  const int *numbers = assembly->copies->numbers + (size_t)element * mesh->element_size;
  int count = 0;
  for (int point = 0; point < mesh->element_size; point++)
    for (int c = 0; c < boundary->space->components; c++) {
      if (boundary->free_inverse_mass[c * mesh->node_count + nodes[point]] == 0) continue;
      if (numbers[point] > 0) ties[count++] = (Tie){point, first + c, numbers[point] - 1, -1};
      if (numbers[point] + 1 < assembly->copies->counts[nodes[point]])
        ties[count++] = (Tie){point, first + c, numbers[point], 1};
    }
  return count;
}

typedef struct {
  int in_plane, all;
} TieCounts;

// Those in the plane come first.
static TieCounts list_ties(const Assembly *assembly, LocalIndex element, Tie *ties) {
  const Condensation *self = assembly->self;
  const int in_plane = list_ties_of(assembly, self->boundary, 0, element, ties);
  const int along_span =
      self->span ? list_ties_of(assembly, self->span, SPAN, element, ties + in_plane) : 0;
  return (TieCounts){in_plane, in_plane + along_span};
}

static int list_unknowns(const void *context, LocalIndex element, Unknown *unknowns) {
  const Assembly *assembly = context;
  const Mesh *mesh = assembly->self->boundary->space->mesh;
  Tie ties[MOST_TIES];
  const int count = list_ties(assembly, element, ties).all;
  for (const Tie *tie = ties; tie < ties + count; tie++)
    *unknowns++ = (Unknown){mesh->node_ids[mesh_nodes_of(mesh, element)[tie->point]],
                            (SPAN + 1) * tie->number + tie->component, 2};
  return count;
}

// The row of D T B^-1/2 for one pressure.
static void fill_divergence_row(const Assembly *assembly, int pressure, double *row) {
  const Space *space = assembly->self->boundary->space;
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

// The rest of that row, b J M B^-1/2.
static void fill_span_row(const Assembly *assembly, LocalIndex element, int pressure, double *row) {
  const Boundary *span = assembly->self->span;
  const Space *space = span->space;
  const LocalIndex *nodes = mesh_nodes_of(space->mesh, element);
  vector_zero(space->element_pressures, space->scratch);
  space->scratch[pressure] = span->spanwise * assembly->masses[pressure];
  basis_apply_transpose(space->to_pressure, space->scratch, row);
  for (int i = 0; i < space->mesh->element_size; i++)
    row[i] *= span->free_inverse_mass[nodes[i]] == 0 ? 0 : assembly->roots[i];
}

// From the metric, as the kernels have them. Its determinant has the weights twice.
static void find_masses(const Assembly *assembly) {
  const Space *space = assembly->self->boundary->space;
  const int count = space->element_pressures;
  const double *m = assembly->metric;
  for (int i = 0; i < count; i++)
    assembly->masses[i] = (m[i] * m[3 * count + i] - m[count + i] * m[2 * count + i]) /
                          space->to_pressure->weights[i];
}

// The row of C B^-1/2 for one tie, and its coupling, whose slot is set already.
static void fill_tie_row(const Assembly *assembly, LocalIndex element, Tie tie, Coupling *coupling,
                         double *row) {
  const Condensation *self = assembly->self;
  const int size = self->boundary->space->mesh->element_size;
  const double root = assembly->roots[tie.point];
  vector_zero(row_size(self), row);
  row[tie.component * size + tie.point] = tie.sign * root;
  coupling->place = tie.point * LANES + element % LANES;
  if (tie.component == SPAN) {
    coupling->weights[0] = tie.sign * root * root;
    return;
  }
  for (int c = 0; c < 2; c++)
    coupling->weights[c] =
        tie.sign * root * root * copy_maps_entry(&assembly->maps, tie.point, c, tie.component);
}

// Returns the number of its multipliers.
static int fill_element_matrix(const Assembly *assembly, LocalIndex element) {
  const Condensation *self = assembly->self;
  const Space *space = self->boundary->space;
  const int size = space->mesh->element_size, pressures = space->element_pressures;
  Tie ties[MOST_TIES];
  const TieCounts tied = list_ties(assembly, element, ties);
  const int count = pressures + tied.all, width = row_size(self);
  space_element_mass(space, element, assembly->roots);
  for (int i = 0; i < size; i++) assembly->roots[i] = 1 / sqrt(assembly->roots[i]);
  copy_maps_gather(&assembly->maps, element);
  for (int i = 0; i < 4; i++)
    metric_weighted_entry(space->divergence, space->to_pressure, element, i % 2, i / 2,
                          assembly->metric + i * pressures);
  double *row = assembly->rows;
  if (self->span) find_masses(assembly);
  for (int i = 0; i < pressures; i++, row += width) {
    fill_divergence_row(assembly, i, row);
    if (self->span) fill_span_row(assembly, element, i, row + SPAN * size);
  }
  for (int i = 0; i < tied.all; i++, row += width) {
    Coupling *coupling =
        self->couplings + (i < tied.in_plane ? self->starts[element] + i
                                             : self->span_starts[element] + i - tied.in_plane);
    coupling->slot = fronts_slots_of(&self->fronts, element)[i];
    fill_tie_row(assembly, element, ties[i], coupling, row);
  }
  cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, count, width, 1, assembly->rows, width, 0,
              assembly->matrix, count);
  for (int j = 0; element == assembly->anchored && j < pressures; j++)
    for (int i = j; i < pressures; i++) assembly->matrix[j * count + i] += 1;
  return tied.all;
}

// Gives an element's part of the Schur complement, and keeps what a solve needs of the rest.
static bool condense_element(const void *context, LocalIndex element, double *complement) {
  const Assembly *assembly = context;
  const Space *space = assembly->self->boundary->space;
  const PanelShape shape = {space->element_pressures, fill_element_matrix(assembly, element)};
  const size_t size = shape.pivots + shape.border;
  const bool definite = panel_eliminate(shape, assembly->matrix);
  panel_copy_update(shape, assembly->matrix, complement);
  Lanes *entry = assembly->self->inverses + element / LANES * triangle_size(space);
  for (int i = 0; i < shape.pivots; i++)
    for (int j = 0; j <= i; j++) (*entry++)[element % LANES] = assembly->matrix[j * size + i];
  return definite;
}

// Returns their number.
static size_t place_couplings(const Condensation *self, const Assembly *assembly) {
  const LocalIndex count = self->boundary->space->mesh->element_count;
  Tie ties[MOST_TIES];
  for (LocalIndex element = 0; element < count; element++) {
    const TieCounts tied = list_ties(assembly, element, ties);
    self->starts[element + 1] = self->starts[element] + tied.in_plane;
    self->span_starts[element + 1] = self->span_starts[element] + tied.all - tied.in_plane;
  }
  for (LocalIndex i = 0; i <= count; i++) self->span_starts[i] += self->starts[count];
  return self->span_starts[count];
}

static bool factor(Condensation *self, Pool *pool, const Dissection *dissection,
                   const Assembly *assembly, Error *error) {
  const Space *space = self->boundary->space;
  const Mesh *mesh = space->mesh;
  self->starts = pool_take(pool, (size_t)mesh->element_count + 1, sizeof *self->starts);
  self->span_starts = pool_take(pool, (size_t)mesh->element_count + 1, sizeof *self->span_starts);
  if (!fronts_init(&self->fronts, pool, dissection,
                   (ElementUnknowns){MOST_TIES, list_unknowns, assembly}, error))
    return false;
  self->couplings = pool_take(pool, place_couplings(self, assembly), sizeof(Coupling));
  self->inverses = pool_take(pool, batch_count(mesh) * triangle_size(space), sizeof(Lanes));
  self->work = pool_take(pool, space->element_pressures, sizeof(Lanes));
  if (self->span) self->span_work = pool_take(pool, mesh->element_size, sizeof(Lanes));
  self->cholesky = cholesky_create(pool, &self->fronts);
  self->multipliers = pool_doubles(pool, self->fronts.slot_count);
  return pool_agree(pool, mesh->comm, error) &&
         cholesky_factor(&self->cholesky, (ElementMatrices){"pressure", condense_element, assembly},
                         error);
}

bool condensation_create(Pool *pool, VelocityBoundaries velocity, const Dissection *dissection,
                         const Copies *copies, LocalIndex anchored, Condensation **created,
                         Error *error) {
  const Space *space = velocity.plane->space;
  const Mesh *mesh = space->mesh;
  const size_t most = space->element_pressures + MOST_TIES;
  Pool scratch = {0};
  Condensation *self = *created = pool_take(pool, 1, sizeof *self);
  const Assembly assembly = {self,
                             copies,
                             anchored,
                             copy_maps_create(&scratch, velocity.plane),
                             pool_doubles(&scratch, most * (SPAN + 1) * mesh->element_size),
                             pool_doubles(&scratch, 4 * (size_t)space->element_pressures),
                             pool_doubles(&scratch, space->element_pressures),
                             pool_doubles(&scratch, mesh->element_size),
                             pool_doubles(&scratch, most * most)};
  bool made = pool_agree(pool, mesh->comm, error) && pool_agree(&scratch, mesh->comm, error);
  if (made) *self = (Condensation){.boundary = velocity.plane, .span = velocity.span};
  made = made && factor(self, pool, dissection, &assembly, error);
  pool_free(&scratch);
  return made;
}

// Applies the inverses of a batch's blocks in place. Each row of a factor serves both its products.
VECTOR_KERNEL static void invert_blocks(const Condensation *self, LocalIndex batch,
                                        Lanes *restrict pressure) {
  const Space *space = self->boundary->space;
  const Lanes *row = self->inverses + batch * triangle_size(space);
  Lanes *restrict given = self->work;
  ReadAhead *ahead = batch_read_ahead(space->batches);
  for (int i = 0; i < space->element_pressures; i++, row += i) {
    read_ahead(ahead, i * (ptrdiff_t)sizeof *row);
    given[i] = pressure[i];
    pressure[i] = (Lanes){0};
    // In pairs, which leave the diagonal over in every other row.
    Lanes sums[2] = {i % 2 ? (Lanes){0} : row[i] * given[i]};
    for (int j = 0; j < i; j += 2) {
      sums[0] += row[j] * given[j];
      sums[1] += row[j + 1] * given[j + 1];
    }
    for (int j = 0; j <= i; j++) pressure[j] += row[j] * (sums[0] + sums[1]);
  }
}

typedef struct {
  const Coupling *first, *end;
} Couplings;

static Couplings couplings_of(const Condensation *self, const size_t *starts, LocalIndex batch) {
  starts += (size_t)batch * LANES;
  return (Couplings){self->couplings + starts[0],
                     self->couplings + starts[batch_width(self->boundary->space->mesh, batch)]};
}

static void expect(const Condensation *self, LocalIndex batch, const double *pressure) {
  const Space *space = self->boundary->space;
  if (batch + 1 == batch_count(space->mesh)) return;
  const Couplings next = couplings_of(self, self->starts, batch + 1);
  const size_t size = triangle_size(space);
  batch_expect(space->batches, batch, self->inverses + (batch + 1) * size, size * sizeof(Lanes));
  batch_expect(space->batches, batch, next.first, (next.end - next.first) * sizeof(Coupling));
  batch_expect_elements(space->batches, batch, space->element_pressures, pressure);
}

// The part of w in the next two functions, for a batch whose pressure is in the room.
static void condense_span(const Condensation *self, LocalIndex batch) {
  const double *w = (double *)self->span_work;
  spanwise_divergence_transpose_in_room(self->span->space, batch, self->span->spanwise,
                                        self->span_work);
  const Couplings couplings = couplings_of(self, self->span_starts, batch);
  for (const Coupling *at = couplings.first; at < couplings.end; at++)
    self->multipliers[at->slot] -= at->weights[0] * w[at->place];
}

static void recover_span(const Condensation *self, LocalIndex batch) {
  const Space *space = self->span->space;
  double *w = (double *)self->span_work;
  memset(w, 0, space->mesh->element_size * sizeof(Lanes));
  const Couplings couplings = couplings_of(self, self->span_starts, batch);
  for (const Coupling *at = couplings.first; at < couplings.end; at++)
    w[at->place] -= at->weights[0] * self->multipliers[at->slot];
  spanwise_divergence_in_room(space, batch, self->span->spanwise, self->span_work);
}

// multipliers = -G' F^-1 r
static void condense(const Condensation *self, const double *pressure) {
  const Space *space = self->boundary->space;
  const DivergenceRoom room = divergence_room(space);
  const double *u = (double *)room.velocity.values, *v = u + room.velocity.component * LANES;
  vector_zero(self->fronts.slot_count, self->multipliers);
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++) {
    expect(self, batch, pressure);
    batch_read(space->mesh, batch, space->element_pressures, pressure, room.pressure);
    invert_blocks(self, batch, room.pressure);
    if (self->span) condense_span(self, batch);
    divergence_transpose_in_room(space, batch);
    const Couplings couplings = couplings_of(self, self->starts, batch);
    for (const Coupling *at = couplings.first; at < couplings.end; at++)
      self->multipliers[at->slot] -= at->weights[0] * u[at->place] + at->weights[1] * v[at->place];
  }
}

// p = F^-1 (r - G multipliers)
static void recover(const Condensation *self, double *pressure) {
  const Space *space = self->boundary->space;
  const int size = space->element_pressures;
  const DivergenceRoom room = divergence_room(space);
  double *u = (double *)room.velocity.values, *v = u + room.velocity.component * LANES;
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++) {
    expect(self, batch, pressure);
    memset(u, 0, 2 * room.velocity.component * sizeof(Lanes));
    const Couplings couplings = couplings_of(self, self->starts, batch);
    for (const Coupling *at = couplings.first; at < couplings.end; at++) {
      u[at->place] -= at->weights[0] * self->multipliers[at->slot];
      v[at->place] -= at->weights[1] * self->multipliers[at->slot];
    }
    divergence_in_room(space, batch);
    if (self->span) recover_span(self, batch);
    batch_read(space->mesh, batch, size, pressure, self->work);
    for (int i = 0; i < size; i++) room.pressure[i] += self->work[i];
    invert_blocks(self, batch, room.pressure);
    vector_zero((size_t)batch_width(space->mesh, batch) * size,
                pressure + (size_t)batch * LANES * size);
    batch_add(space->mesh, batch, size, 1, room.pressure, pressure);
  }
}

void condensation_solve(const Condensation *self, double *pressure) {
  condense(self, pressure);
  cholesky_solve(&self->cholesky, 1, self->multipliers);
  recover(self, pressure);
}
