#include "sem/solvers/direct/slab.h"

#include "base/parallel.h"
#include "base/vector.h"

// The planes of a slab's system: the symmetric matrix of its two ends, and their right sides.
enum { LOW_LOW, LOW_HIGH, HIGH_HIGH, LOW, HIGH, SYSTEM_PLANES };

// Lines whose systems stay in the fastest cache together.
enum { BATCH = 256 };

bool slab_init(Slab *slab, Pool *pool, const Boundary *boundary, int axis,
               const double transfers[2], MPI_Comm comm, Error *error) {
  const Mesh *mesh = boundary->space->mesh;
  const BoxBlock *block = &mesh->block;
  const Line line = line_describe(mesh->order, block->elements[axis],
                                  block->box.edges[axis] + block->first_element[axis],
                                  (BoundaryKind[]){BOUNDARY_WALL, BOUNDARY_WALL});
  *slab = (Slab){
      comm, .ends = {boundary->conditions[2 * axis].kind, boundary->conditions[2 * axis + 1].kind},
      .couplings = {pool_doubles(pool, line.nodes), pool_doubles(pool, line.nodes)}};
  double *column = pool_doubles(pool, line.nodes);
  if (!error_agree(mesh->comm, modes_init_locally(&slab->inside, pool, &line, error), error))
    return false;
  for (int end = 0; end < 2; end++) {
    slab->mass[end] = line_end_column(&line, end, column);
    slab->stiffness[end][0] = column[0];
    slab->stiffness[end][1] = column[line.nodes - 1];
    if (parallel_rank(comm) == end * (parallel_size(comm) - 1))
      slab->stiffness[end][end] += transfers[end];
    for (size_t mode = 0; mode < (size_t)slab->inside.count; mode++)
      slab->couplings[end][mode] =
          vector_dot(line.nodes, slab->inside.vectors + mode * line.nodes, column);
  }
  return true;
}

// Each rank has some planes before, and all ranks' planes of a share of the lines after.
static Transpose deal_lines(Pool *pool, MPI_Comm comm, int lines, int planes) {
  int *starts = pool_take(pool, parallel_size(comm) + 1, sizeof *starts);
  if (!starts) return (Transpose){0};
  for (int rank = 0; rank <= parallel_size(comm); rank++) starts[rank] = rank * planes;
  return transpose_plan(pool, comm, (int[]){lines, planes, 1}, 1, starts, 0);
}

SlabSolver slab_plan(Pool *pool, const Slab *slab, ModesKind kind, int outer, int inner,
                     const double *across) {
  const int ranks = parallel_size(slab->comm), rank = parallel_rank(slab->comm);
  const size_t room = SYSTEM_PLANES * ((size_t)outer * inner + ranks);
  return (SlabSolver){slab,
                      {rank == 0 && line_fixes(slab->ends[0], kind),
                       rank == ranks - 1 && line_fixes(slab->ends[1], kind)},
                      across,
                      transform_plan(pool, &slab->inside, outer, inner),
                      deal_lines(pool, slab->comm, outer * inner, SYSTEM_PLANES),
                      deal_lines(pool, slab->comm, outer * inner, 2),
                      {pool_doubles(pool, room), pool_doubles(pool, room)}};
}

// Some lines that are evenly spaced in memory.
typedef struct {
  const SlabSolver *solver;
  double shift, scale;
  int count;
  const double *across;
  size_t stride; // between a line's entries
  double *points, *amplitudes;
  size_t point_spacing, amplitude_spacing; // between lines
  double *planes;
  size_t plane_size;
} Lines;

// Solves inside the slab with its ends at zero, and leaves the ends' system in the planes.
static void condense(Lines lines) {
  const Slab *slab = lines.solver->slab;
  const double scale = lines.scale;
  double diagonal[BATCH], system[SYSTEM_PLANES][BATCH];
  for (int i = 0; i < lines.count; i++) {
    const double *line = lines.points + i * lines.point_spacing;
    diagonal[i] = lines.shift + scale * lines.across[i];
    system[LOW_LOW][i] = diagonal[i] * slab->mass[0] + scale * slab->stiffness[0][0];
    system[LOW_HIGH][i] = scale * slab->stiffness[0][1];
    system[HIGH_HIGH][i] = diagonal[i] * slab->mass[1] + scale * slab->stiffness[1][1];
    system[LOW][i] = line[0];
    system[HIGH][i] = line[(slab->inside.rows - 1) * lines.stride];
  }
  for (int mode = 0; mode < slab->inside.count; mode++) {
    const double low = scale * slab->couplings[0][mode], high = scale * slab->couplings[1][mode];
    const double value = scale * slab->inside.values[mode];
    double *amplitudes = lines.amplitudes + mode * lines.stride;
    for (int i = 0; i < lines.count; i++) {
      const double inverse = 1 / (diagonal[i] + value);
      const double amplitude = amplitudes[i * lines.amplitude_spacing] *= inverse;
      system[LOW_LOW][i] -= low * low * inverse;
      system[LOW_HIGH][i] -= low * high * inverse;
      system[HIGH_HIGH][i] -= high * high * inverse;
      system[LOW][i] -= low * amplitude;
      system[HIGH][i] -= high * amplitude;
    }
  }
  for (int end = 0; end < 2; end++) {
    if (!lines.solver->fixed[end]) continue;
    vector_zero(lines.count, system[LOW_HIGH]);
    vector_zero(lines.count, system[LOW + end]);
  }
  for (int plane = 0; plane < SYSTEM_PLANES; plane++)
    vector_copy(lines.count, system[plane], lines.planes + plane * lines.plane_size);
}

// Adds what the ends' values, in the planes, bring about inside the slab.
static void extend(Lines lines) {
  const Slab *slab = lines.solver->slab;
  const double *restrict at_low = lines.planes, *restrict at_high = at_low + lines.plane_size;
  const double *restrict across = lines.across, scale = lines.scale;
  for (int mode = 0; mode < slab->inside.count; mode++) {
    const double low = scale * slab->couplings[0][mode], high = scale * slab->couplings[1][mode];
    const double rest = lines.shift + scale * slab->inside.values[mode];
    double *restrict amplitudes = lines.amplitudes + mode * lines.stride;
    for (int i = 0; i < lines.count; i++)
      amplitudes[i * lines.amplitude_spacing] -=
          (low * at_low[i] + high * at_high[i]) / (rest + scale * across[i]);
  }
}

static void place_ends(Lines lines) {
  const size_t last = (lines.solver->slab->inside.rows - 1) * lines.stride;
  for (int i = 0; i < lines.count; i++) {
    lines.points[i * lines.point_spacing] = lines.planes[i];
    lines.points[i * lines.point_spacing + last] = lines.planes[lines.plane_size + i];
  }
}

static void in_batches(Lines all, double *planes, void (*work)(Lines)) {
  const Transform *transform = &all.solver->transform;
  const size_t rows = transform->modes->rows, modes = transform->modes->count;
  const size_t inner = transform->inner, total = transform->outer * inner;
  const size_t group = inner == 1 ? total : inner;
  Lines lines = all;
  lines.stride = inner;
  lines.point_spacing = inner == 1 ? rows : 1;
  lines.amplitude_spacing = inner == 1 ? modes : 1;
  lines.plane_size = total;
  for (size_t first = 0; first < total; first += lines.count) {
    const size_t left = group - first % group, o = first / inner, i = first % inner;
    lines.count = left < BATCH ? (int)left : BATCH;
    lines.across = all.solver->across + first;
    lines.points = all.points + o * rows * inner + i;
    lines.amplitudes = all.amplitudes + o * modes * inner + i;
    lines.planes = planes + first;
    work(lines);
  }
}

// Joins the slabs one by one, eliminating the node where they meet, until only the axis's two ends
// are left. Both arrays are [slab][plane], with their entries `stride` apart.
static void solve_line(int slabs, bool periodic, size_t stride, double *systems, double *ends) {
  double joined[SYSTEM_PLANES];
  for (int plane = 0; plane < SYSTEM_PLANES; plane++) joined[plane] = systems[plane * stride];
  for (size_t slab = 1; slab < (size_t)slabs; slab++) {
    double *next = systems + slab * SYSTEM_PLANES * stride;
    const double back = joined[LOW_HIGH], forth = next[LOW_HIGH * stride];
    const double inverse = 1 / (joined[HIGH_HIGH] + next[LOW_LOW * stride]);
    // The node is `alone`, less its shares of the axis's first node and of the one after it.
    const double alone = next[LOW * stride] = inverse * (joined[HIGH] + next[LOW * stride]);
    const double of_first = next[LOW_LOW * stride] = inverse * back;
    const double of_next = next[LOW_HIGH * stride] = inverse * forth;
    joined[LOW_LOW] -= back * of_first;
    joined[LOW_HIGH] = -back * of_next;
    joined[HIGH_HIGH] = next[HIGH_HIGH * stride] - forth * of_next;
    joined[LOW] -= back * alone;
    joined[HIGH] = next[HIGH * stride] - forth * alone;
  }
  double first = 0, node = 0;
  if (periodic) {
    first = node =
        (joined[LOW] + joined[HIGH]) / (joined[LOW_LOW] + 2 * joined[LOW_HIGH] + joined[HIGH_HIGH]);
  } else {
    const double share = joined[LOW_HIGH] / joined[LOW_LOW];
    node = (joined[HIGH] - share * joined[LOW]) / (joined[HIGH_HIGH] - share * joined[LOW_HIGH]);
    first = joined[LOW] / joined[LOW_LOW] - share * node;
  }
  for (size_t slab = slabs - 1; slab > 0; slab--) {
    const double *own = systems + slab * SYSTEM_PLANES * stride;
    ends[(2 * slab + 1) * stride] = node;
    node = own[LOW * stride] - own[LOW_LOW * stride] * first - own[LOW_HIGH * stride] * node;
    ends[2 * slab * stride] = node;
  }
  ends[stride] = node;
  ends[0] = first;
}

void slab_solve(const SlabSolver *solver, double shift, double scale, Profiler *profiler,
                const Buffers *buffers) {
  const Lines all = {solver, shift, scale, .points = buffers->data, .amplitudes = buffers->spare};
  Buffers planes = {solver->planes[0], solver->planes[1]};
  transform_to_modes(&solver->transform, all.points, all.amplitudes);
  in_batches(all, planes.data, condense);

  transpose_forward(&solver->systems, profiler, &planes);
  const int share = solver->systems.after.extents[0];
  for (int line = 0; line < share; line++)
    solve_line(solver->systems.ranks, solver->slab->ends[0] == BOUNDARY_PERIODIC, share,
               planes.data + line, planes.spare + line);
  buffers_swap(&planes);
  transpose_backward(&solver->solutions, profiler, &planes);

  in_batches(all, planes.data, extend);
  transform_to_points(&solver->transform, all.amplitudes, all.points);
  in_batches(all, planes.data, place_ends);
}
