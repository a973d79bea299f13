#include "sem/solvers/direct/slab.h"

#include "base/parallel.h"
#include "base/vector.h"

// The system of a piece of the axis, for many lines, has a plane for each entry of the symmetric
// matrix of its two ends, and for each of their right sides.
enum { LOW_LOW, LOW_HIGH, LOW, HIGH_HIGH, HIGH, SYSTEM_PLANES };

// Joining two pieces leaves a rule for the node between them: it is ALONE, less its shares of the
// first piece's low end and of the second's high end.
enum { OF_FIRST, OF_NEXT, ALONE, RULE_PLANES };

// Lines that go through an element together, in the fastest cache.
enum { BATCH = 64 };

typedef double Plane[BATCH];

static bool describe_element(SlabElement *self, Pool *pool, int order, Error *error) {
  const Line line =
      line_describe(order, 1, (double[]){-1, 1}, (BoundaryKind[]){BOUNDARY_WALL, BOUNDARY_WALL});
  const int count = order - 1;
  *self = (SlabElement){
      count, pool_doubles(pool, (size_t)count * count), pool_doubles(pool, (size_t)count * count),
      .product = product_plan((Product){BATCH, count, count, BATCH, count, BATCH, false, NULL})};
  Modes inside;
  if (!modes_init_locally(&inside, pool, &line, error)) return false;
  self->values = inside.values;
  for (int end = 0; end < 2; end++) {
    double column[MAX_POINTS];
    self->mass = line_end_column(&line, end, column);
    self->stiffness[end] = column[0];
    for (int mode = 0; mode < count; mode++)
      self->couplings[end][mode] =
          vector_dot(line.nodes, inside.vectors + mode * line.nodes, column);
  }
  for (int mode = 0; mode < count; mode++)
    for (int node = 0; node < count; node++)
      self->analysis[mode * count + node] = self->synthesis[node * count + mode] =
          inside.vectors[mode * line.nodes + node + 1];
  return true;
}

bool slab_init(Slab *slab, Pool *pool, const Boundary *boundary, int axis,
               const double transfers[2], MPI_Comm comm, Error *error) {
  const Mesh *mesh = boundary->space->mesh;
  const BoxBlock *block = &mesh->block;
  *slab = (Slab){comm, .elements = block->elements[axis], .rows = block->nodes[axis],
                 .edges = block->box.edges[axis] + block->first_element[axis]};
  for (int end = 0; end < 2; end++) {
    slab->ends[end] = boundary->conditions[2 * axis + end].kind;
    if (parallel_rank(comm) == end * (parallel_size(comm) - 1))
      slab->transfers[end] = transfers[end];
  }
  return error_agree(mesh->comm, describe_element(&slab->reference, pool, mesh->order, error),
                     error);
}

// Each rank has some planes before, and all ranks' planes of a share of the lines after.
static Transpose deal_lines(Pool *pool, MPI_Comm comm, int lines, int planes) {
  int *starts = pool_take(pool, parallel_size(comm) + 1, sizeof *starts);
  if (!starts) return (Transpose){0};
  for (int rank = 0; rank <= parallel_size(comm); rank++) starts[rank] = rank * planes;
  return transpose_plan(pool, comm, (int[]){lines, planes, 1}, 1, starts, 0);
}

// What the way back needs of each element: its amplitudes, and the rule for its low end.
static size_t kept_planes(const Slab *slab) {
  return slab->reference.count + RULE_PLANES;
}

SlabSolver slab_plan(Pool *pool, const Slab *slab, ModesKind kind, int outer, int inner,
                     const double *across) {
  const int ranks = parallel_size(slab->comm), rank = parallel_rank(slab->comm);
  const size_t lines = (size_t)outer * inner, room = SYSTEM_PLANES * (lines + ranks);
  return (SlabSolver){slab,
                      {rank == 0 && line_fixes(slab->ends[0], kind),
                       rank == ranks - 1 && line_fixes(slab->ends[1], kind)},
                      inner,
                      lines,
                      across,
                      (lines + BATCH - 1) / BATCH * BATCH * slab->elements * kept_planes(slab),
                      deal_lines(pool, slab->comm, outer * inner, SYSTEM_PLANES),
                      deal_lines(pool, slab->comm, outer * inner, 2),
                      {pool_doubles(pool, room), pool_doubles(pool, room)}};
}

// In these two, the planes of every array have `count` lines and follow one another.

// Joins the next piece on. The rule may take the place of that piece's system, so it is written
// last.
static inline void join(size_t count, double *joined, const double *next, double *rule) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    double *own = joined + i;
    const double back = own[LOW_HIGH * count], forth = next[LOW_HIGH * count + i];
    const double inverse = 1 / (own[HIGH_HIGH * count] + next[LOW_LOW * count + i]);
    const double alone = inverse * (own[HIGH * count] + next[LOW * count + i]);
    own[LOW_LOW * count] -= back * inverse * back;
    own[LOW_HIGH * count] = -back * inverse * forth;
    own[HIGH_HIGH * count] = next[HIGH_HIGH * count + i] - forth * inverse * forth;
    own[LOW * count] -= back * alone;
    own[HIGH * count] = next[HIGH * count + i] - forth * alone;
    rule[OF_FIRST * count + i] = inverse * back;
    rule[OF_NEXT * count + i] = inverse * forth;
    rule[ALONE * count + i] = alone;
  }
}

static inline void follow(size_t count, const double *rule, const double *first, const double *next,
                          double *restrict node) {
  for (size_t i = 0; i < count; i++)
    node[i] = rule[ALONE * count + i] - rule[OF_FIRST * count + i] * first[i] -
              rule[OF_NEXT * count + i] * next[i];
}

// From the systems of all slabs, [slab][plane][line], to the values at their ends, likewise.
static void solve_ends(size_t slabs, bool periodic, size_t count, double *systems, double *ends) {
  const size_t size = SYSTEM_PLANES * count;
  for (size_t slab = 1; slab < slabs; slab++)
    join(count, systems, systems + slab * size, systems + slab * size);
  double *last = ends + (2 * slabs - 1) * count;
  for (size_t i = 0; i < count; i++) {
    const double low_low = systems[LOW_LOW * count + i], low_high = systems[LOW_HIGH * count + i];
    const double high_high = systems[HIGH_HIGH * count + i], share = low_high / low_low;
    const double low = systems[LOW * count + i], high = systems[HIGH * count + i];
    last[i] = periodic ? (low + high) / (low_low + 2 * low_high + high_high)
                       : (high - share * low) / (high_high - share * low_high);
    ends[i] = periodic ? last[i] : low / low_low - share * last[i];
  }
  for (size_t slab = slabs - 1; slab > 0; slab--) {
    double *node = ends + 2 * slab * count;
    follow(count, systems + slab * size, ends, node + count, node);
    vector_copy(count, node, node - count);
  }
}

// A batch of lines. Those beyond its count hold zeros.
typedef struct {
  const SlabSolver *solver;
  double scale;
  size_t first, count;
  size_t starts[BATCH]; // in the data
  Plane diagonal;       // the factor of the mass
  double *data;
  Plane *kept;
} Lines;

static void place_lines(Lines *lines, size_t first, double shift, double *spare) {
  const SlabSolver *solver = lines->solver;
  const size_t inner = solver->inner;
  lines->first = first;
  lines->count = solver->lines - first < BATCH ? solver->lines - first : BATCH;
  lines->kept = (Plane *)(spare + first * solver->slab->elements * kept_planes(solver->slab));
  for (size_t i = 0, outer = first / inner, within = first % inner; i < BATCH; i++, within++) {
    if (within == inner) {
      outer++;
      within = 0;
    }
    lines->starts[i] = outer * solver->slab->rows * inner + within;
    lines->diagonal[i] = shift + (i < lines->count ? lines->scale * solver->across[first + i] : 0);
  }
}

// Copies so many rows out of the data, or back.
static inline void move_rows(const Lines *lines, bool back, int first, int count, Plane *planes) {
  const size_t *starts = lines->starts;
  const bool whole = lines->count == BATCH && starts[BATCH - 1] - starts[0] == BATCH - 1;
  for (int row = first; row < first + count; row++, planes++) {
    double *restrict data = lines->data + row * lines->solver->inner, *restrict plane = *planes;
    if (whole && back)
      for (size_t i = 0; i < BATCH; i++) data[starts[0] + i] = plane[i];
    else if (whole)
      for (size_t i = 0; i < BATCH; i++) plane[i] = data[starts[0] + i];
    else if (back)
      for (size_t i = 0; i < lines->count; i++) data[starts[i]] = plane[i];
    else
      for (size_t i = 0; i < BATCH; i++) plane[i] = i < lines->count ? data[starts[i]] : 0;
  }
}

// Solves inside an element with its ends at zero, and gives the ends' system. A node's right side
// goes to the first element that has it.
static void condense_element(const Lines *lines, int element, Plane *restrict amplitudes,
                             Plane *restrict system) {
  const Slab *slab = lines->solver->slab;
  const SlabElement *reference = &slab->reference;
  const int order = reference->count + 1, end = (element + 1) * order;
  const double half = (slab->edges[element + 1] - slab->edges[element]) / 2;
  const double scale = lines->scale / half, *restrict diagonal = lines->diagonal;
  Plane inside[MAX_POINTS];
  move_rows(lines, false, end - reference->count, reference->count, inside);
  product_apply(&reference->product, *inside, reference->analysis, *amplitudes);
  for (int i = 0; i < BATCH; i++) {
    system[LOW_LOW][i] = system[HIGH_HIGH][i] =
        diagonal[i] * half * reference->mass + scale * reference->stiffness[0];
    system[LOW_HIGH][i] = scale * reference->stiffness[1];
    system[LOW][i] = system[HIGH][i] = 0;
  }
  if (element == 0) move_rows(lines, false, 0, 1, &system[LOW]);
  if (end < slab->rows) move_rows(lines, false, end, 1, &system[HIGH]);
  for (int mode = 0; mode < reference->count; mode++) {
    const double low = scale * reference->couplings[0][mode];
    const double high = scale * reference->couplings[1][mode];
    const double value = scale * reference->values[mode];
    for (int i = 0; i < BATCH; i++) {
      const double inverse = 1 / (diagonal[i] * half + value);
      const double amplitude = amplitudes[mode][i] *= inverse;
      system[LOW_LOW][i] -= low * low * inverse;
      system[LOW_HIGH][i] -= low * high * inverse;
      system[HIGH_HIGH][i] -= high * high * inverse;
      system[LOW][i] -= low * amplitude;
      system[HIGH][i] -= high * amplitude;
    }
  }
}

// Leaves the slab's system in the planes.
static void condense(const Lines *lines, double *planes) {
  const SlabSolver *solver = lines->solver;
  const Slab *slab = solver->slab;
  Plane joined[SYSTEM_PLANES], next[SYSTEM_PLANES];
  condense_element(lines, 0, lines->kept, joined);
  for (int element = 1; element < slab->elements; element++) {
    Plane *kept = lines->kept + element * kept_planes(slab);
    condense_element(lines, element, kept, next);
    join(BATCH, *joined, *next, kept[slab->reference.count]);
  }
  for (int end = 0; end < 2; end++) {
    for (int i = 0; i < BATCH; i++)
      joined[end ? HIGH_HIGH : LOW_LOW][i] += lines->scale * slab->transfers[end];
    if (!solver->fixed[end]) continue;
    vector_zero(BATCH, joined[LOW_HIGH]);
    vector_zero(BATCH, joined[end ? HIGH : LOW]);
  }
  for (int plane = 0; plane < SYSTEM_PLANES; plane++)
    vector_copy(lines->count, joined[plane], planes + plane * solver->lines + lines->first);
}

// Adds what its ends' values bring about inside an element, and writes the result.
static void extend_element(const Lines *lines, int element, Plane *restrict amplitudes,
                           const double *restrict at_low, const double *restrict at_high) {
  const Slab *slab = lines->solver->slab;
  const SlabElement *reference = &slab->reference;
  const double half = (slab->edges[element + 1] - slab->edges[element]) / 2;
  const double scale = lines->scale / half, *restrict diagonal = lines->diagonal;
  Plane sums[MAX_POINTS], inside[MAX_POINTS];
  for (int mode = 0; mode < reference->count; mode++) {
    const double low = scale * reference->couplings[0][mode];
    const double high = scale * reference->couplings[1][mode];
    const double value = scale * reference->values[mode];
    for (int i = 0; i < BATCH; i++)
      sums[mode][i] = amplitudes[mode][i] -
                      (low * at_low[i] + high * at_high[i]) / (diagonal[i] * half + value);
  }
  product_apply(&reference->product, *sums, reference->synthesis, *inside);
  move_rows(lines, true, element * (reference->count + 1) + 1, reference->count, inside);
}

// From the values at the slab's ends, in the planes, back to all its nodes.
static void extend(const Lines *lines, const double *planes) {
  const Slab *slab = lines->solver->slab;
  const int order = slab->reference.count + 1;
  Plane first = {0}, nodes[2] = {0};
  vector_copy(lines->count, planes + lines->first, first);
  vector_copy(lines->count, planes + lines->solver->lines + lines->first,
              nodes[slab->elements % 2]);
  for (int element = slab->elements - 1; element >= 0; element--) {
    Plane *kept = lines->kept + element * kept_planes(slab);
    Plane *low = element ? &nodes[element % 2] : &first, *high = &nodes[(element + 1) % 2];
    if (element) follow(BATCH, kept[slab->reference.count], first, *high, *low);
    extend_element(lines, element, kept, *low, *high);
    if ((element + 1) * order < slab->rows) move_rows(lines, true, (element + 1) * order, 1, high);
  }
  move_rows(lines, true, 0, 1, &first);
}

void slab_solve(const SlabSolver *solver, double shift, double scale, Profiler *profiler,
                const Buffers *buffers) {
  Lines lines = {solver, scale, .data = buffers->data};
  Buffers planes = {solver->planes[0], solver->planes[1]};
  const int ranks = solver->systems.ranks;
  for (size_t first = 0; first < solver->lines; first += BATCH) {
    place_lines(&lines, first, shift, buffers->spare);
    condense(&lines, planes.data);
  }
  if (ranks > 1) transpose_forward(&solver->systems, profiler, &planes);
  solve_ends(ranks, solver->slab->ends[0] == BOUNDARY_PERIODIC, solver->systems.after.extents[0],
             planes.data, planes.spare);
  buffers_swap(&planes);
  if (ranks > 1) transpose_backward(&solver->solutions, profiler, &planes);
  for (size_t first = 0; first < solver->lines; first += BATCH) {
    place_lines(&lines, first, shift, buffers->spare);
    extend(&lines, planes.data);
  }
}
