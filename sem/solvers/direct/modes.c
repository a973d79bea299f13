#include "sem/solvers/direct/modes.h"

#include "base/parallel.h"

// LAPACK's work space must be counted by an int.
enum { MOST_LINE_POINTS = 32000 };

static void spread_rows(Modes *modes, const Line *line, ModesKind kind, int ranks,
                        const double *eigenvectors) {
  const int element_points = kind == MODES_PRESSURE ? line->gauss.count : line->order;
  for (int rank = 0; rank < ranks; rank++) {
    const int first = (int)parallel_share_start(line->elements, ranks, rank) * element_points;
    for (int row = modes->row_starts[rank]; row < modes->row_starts[rank + 1]; row++) {
      const int unknown = line_unknown(line, kind, first + row - modes->row_starts[rank]);
      for (size_t mode = 0; unknown >= 0 && mode < (size_t)modes->count; mode++)
        modes->vectors[mode * modes->rows + row] = eigenvectors[mode * modes->count + unknown];
    }
  }
}

static bool compute(Modes *modes, const Line *line, ModesKind kind, int ranks, Error *error) {
  Pool scratch = {0};
  double *vectors = pool_doubles(&scratch, (size_t)modes->count * modes->count);
  const bool computed =
      pool_check(&scratch, error) &&
      (modes->pairs > 0
           ? line_diagonalize_by_parity(line, kind, &modes->even_count, vectors, modes->values,
                                        error)
           : line_diagonalize(line, kind, 0, modes->count, vectors, modes->values, error));
  if (computed) spread_rows(modes, line, kind, ranks, vectors);
  pool_free(&scratch);
  return computed;
}

static void allocate(Modes *modes, Pool *pool, const Line *line, ModesKind kind, int ranks) {
  *modes = (Modes){.count = line_unknown_count(line, kind),
                   .row_starts = pool_take(pool, ranks + 1, sizeof(int))};
  for (int rank = 1; modes->row_starts && rank <= ranks; rank++) {
    const int elements = (int)parallel_share_start(line->elements, ranks, rank);
    modes->rows = kind == MODES_PRESSURE ? elements * line->gauss.count
                  : ranks == 1           ? line->nodes
                                         : elements * line->order + rank;
    modes->row_starts[rank] = modes->rows;
  }
  modes->even_count = modes->count;
  // A node that two ranks share has two rows, so for velocity the division must be symmetric too.
  if (line_is_symmetric(line) && (kind == MODES_PRESSURE || line->elements % ranks == 0)) {
    modes->first_paired =
        kind != MODES_PRESSURE && ranks == 1 && line->ends[0] == BOUNDARY_PERIODIC;
    modes->pairs = (modes->rows - modes->first_paired) / 2;
  }
  modes->vectors = pool_doubles(pool, (size_t)modes->rows * modes->count);
  modes->values = pool_doubles(pool, modes->count);
}

bool modes_init(Modes *modes, Pool *pool, const Boundary *boundary, int axis,
                const double transfers[2], ModesKind kind, Error *error) {
  const Mesh *mesh = boundary->space->mesh;
  const Box *box = &mesh->block.box;
  if (box->elements[axis] > MOST_LINE_POINTS / mesh->order)
    return error_set(error, ERROR_INPUT, "the direct solver takes at most %d points along an axis",
                     MOST_LINE_POINTS);
  const int ranks = mesh->block.grid.ranks[axis];
  const BoundaryKind ends[2] = {boundary->conditions[2 * axis].kind,
                                boundary->conditions[2 * axis + 1].kind};
  Line line = line_describe(mesh->order, box->elements[axis], box->edges[axis], ends);
  for (int end = 0; end < 2; end++) line.transfers[end] = transfers[end];
  allocate(modes, pool, &line, kind, ranks);
  if (!pool_agree(pool, mesh->comm, error)) return false;

  // One rank computes: eigenvectors are not unique, and all ranks must use the same.
  const bool computed = parallel_rank(mesh->comm) > 0 || compute(modes, &line, kind, ranks, error);
  if (!error_agree(mesh->comm, computed, error)) return false;
  MPI_Bcast(modes->vectors, modes->rows * modes->count, MPI_DOUBLE, 0, mesh->comm);
  MPI_Bcast(&modes->even_count, 1, MPI_INT, 0, mesh->comm);
  MPI_Bcast(modes->values, modes->count, MPI_DOUBLE, 0, mesh->comm);
  return true;
}

bool modes_init_locally(Modes *modes, Pool *pool, const Line *line, Error *error) {
  allocate(modes, pool, line, MODES_NORMAL, 1);
  return pool_check(pool, error) && compute(modes, line, MODES_NORMAL, 1, error);
}
