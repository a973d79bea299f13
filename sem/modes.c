#include "sem/modes.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "base/parallel.h"
#include "sem/boundary.h"
#include "sem/polynomial.h"

// LAPACK's work space must be counted by an int.
enum { MAX_AXIS_NODES = 32000 };

// One axis of the box.
typedef struct {
  int order, elements, nodes;
  const double *edges;
  BoundaryKind ends[2];
  Rule lobatto, gauss;
} Line;

// The eigenproblem stiffness s = lambda mass s. Its matrices become the eigenvectors and scratch.
typedef struct {
  int size;
  double *stiffness, *mass;
} Pencil;

static bool end_is_fixed(const Line *line, int end, ModesKind kind) {
  return boundary_fixes(line->ends[end], 0, kind == MODES_NORMAL ? 0 : 1);
}

static int unknown_count(const Line *line, ModesKind kind) {
  if (kind == MODES_PRESSURE) return line->elements * line->gauss.count;
  return line->nodes - end_is_fixed(line, 0, kind) - end_is_fixed(line, 1, kind);
}

// The unknown of a point counted from the lower end, or -1 if it is fixed.
static int unknown_of(const Line *line, ModesKind kind, int point) {
  if (kind == MODES_PRESSURE) return point;
  const int unknown = point % line->nodes - end_is_fixed(line, 0, kind);
  return unknown < unknown_count(line, kind) ? unknown : -1;
}

static double half_width(const Line *line, int element) {
  return (line->edges[element + 1] - line->edges[element]) / 2;
}

static void assemble_velocity(const Line *line, ModesKind kind, const Pencil *pencil) {
  const Rule *rule = &line->lobatto;
  for (int i = 0; i < rule->count; i++)
    for (int j = 0; j < rule->count; j++) {
      double stiffness = 0;
      for (int q = 0; q < rule->count; q++)
        stiffness += rule->weights[q] *
                     lagrange_slope(rule->count, rule->points, i, rule->points[q]) *
                     lagrange_slope(rule->count, rule->points, j, rule->points[q]);
      for (int element = 0; element < line->elements; element++) {
        const int row = unknown_of(line, kind, element * line->order + i);
        const int column = unknown_of(line, kind, element * line->order + j);
        if (row < 0 || column < 0) continue;
        const size_t at = (size_t)row * pencil->size + column;
        pencil->stiffness[at] += stiffness / half_width(line, element);
        if (i == j) pencil->mass[at] += rule->weights[i] * half_width(line, element);
      }
    }
}

// product = w M B^-1 w', where w is the weak derivative for the normal component and the weak
// interpolation for a tangential one.
static void assemble_pressure(const Line *line, ModesKind component, Pool *pool, double *product) {
  const Rule *lobatto = &line->lobatto, *gauss = &line->gauss;
  const int rows = unknown_count(line, MODES_PRESSURE), columns = unknown_count(line, component);
  double *weak = pool_doubles(pool, (size_t)rows * columns), *mass = pool_doubles(pool, columns);
  if (!weak || !mass) return;
  for (int element = 0; element < line->elements; element++)
    for (int j = 0; j < lobatto->count; j++) {
      const int column = unknown_of(line, component, element * line->order + j);
      if (column < 0) continue;
      const double half = half_width(line, element);
      mass[column] += lobatto->weights[j] * half;
      for (int q = 0; q < gauss->count; q++)
        weak[(size_t)column * rows + element * gauss->count + q] +=
            gauss->weights[q] *
            (component == MODES_NORMAL
                 ? lagrange_slope(lobatto->count, lobatto->points, j, gauss->points[q])
                 : lagrange_value(lobatto->count, lobatto->points, j, gauss->points[q]) * half);
    }
  for (int column = 0; column < columns; column++)
    cblas_dscal(rows, 1 / sqrt(mass[column]), weak + (size_t)column * rows, 1);
  cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, rows, columns, 1, weak, rows, 0, product,
              rows);
}

static void spread_rows(Modes *modes, const Line *line, ModesKind kind, int ranks,
                        const double *eigenvectors) {
  const int element_points = kind == MODES_PRESSURE ? line->gauss.count : line->order;
  for (int rank = 0; rank < ranks; rank++) {
    const int first = (int)parallel_share_start(line->elements, ranks, rank) * element_points;
    for (int row = modes->row_starts[rank]; row < modes->row_starts[rank + 1]; row++) {
      const int unknown = unknown_of(line, kind, first + row - modes->row_starts[rank]);
      for (size_t mode = 0; unknown >= 0 && mode < (size_t)modes->count; mode++)
        modes->vectors[mode * modes->rows + row] = eigenvectors[mode * modes->count + unknown];
    }
  }
}

static bool compute(Modes *modes, Pool *scratch, const Line *line, ModesKind kind, int ranks,
                    Error *error) {
  const size_t entries = (size_t)modes->count * modes->count;
  const Pencil pencil = {modes->count, pool_doubles(scratch, entries),
                         pool_doubles(scratch, entries)};
  if (!pool_check(scratch, error)) return false;
  if (kind == MODES_PRESSURE) {
    assemble_pressure(line, MODES_NORMAL, scratch, pencil.stiffness);
    assemble_pressure(line, MODES_TANGENTIAL, scratch, pencil.mass);
  } else {
    assemble_velocity(line, kind, &pencil);
  }
  if (!pool_check(scratch, error)) return false;
  const int failure = LAPACKE_dsygvd(LAPACK_COL_MAJOR, 1, 'V', 'L', pencil.size, pencil.stiffness,
                                     pencil.size, pencil.mass, pencil.size, modes->values);
  if (failure)
    return error_set(error, ERROR_RUN,
                     "the direct solver could not diagonalize an axis of %d points (LAPACK: %d)",
                     pencil.size, failure);
  if (kind == MODES_PRESSURE && line->ends[0] != BOUNDARY_OUTFLOW &&
      line->ends[1] != BOUNDARY_OUTFLOW)
    modes->values[0] = 0;
  spread_rows(modes, line, kind, ranks, pencil.stiffness);
  return true;
}

static void allocate(Modes *modes, Pool *pool, const Line *line, ModesKind kind, int ranks) {
  *modes = (Modes){.count = unknown_count(line, kind),
                   .row_starts = pool_take(pool, ranks + 1, sizeof(int))};
  for (int rank = 1; modes->row_starts && rank <= ranks; rank++) {
    const int elements = (int)parallel_share_start(line->elements, ranks, rank);
    modes->rows = kind == MODES_PRESSURE ? elements * line->gauss.count
                  : ranks == 1           ? line->nodes
                                         : elements * line->order + rank;
    modes->row_starts[rank] = modes->rows;
  }
  modes->vectors = pool_doubles(pool, (size_t)modes->rows * modes->count);
  modes->values = pool_doubles(pool, modes->count);
}

bool modes_init(Modes *modes, Pool *pool, const Mesh *mesh, const Problem *problem, int axis,
                ModesKind kind, Error *error) {
  const Box *box = &mesh->block.box;
  if (box->elements[axis] > MAX_AXIS_NODES / mesh->order)
    return error_set(error, ERROR_INPUT, "the direct solver takes at most %d points along an axis",
                     MAX_AXIS_NODES);
  const int ranks = mesh->block.grid.ranks[axis];
  const Line line = {mesh->order,
                     box->elements[axis],
                     box->elements[axis] * mesh->order + !box->periodic[axis],
                     box->edges[axis],
                     {problem->boundaries[2 * axis].kind, problem->boundaries[2 * axis + 1].kind},
                     rule_lobatto(mesh->order + 1),
                     rule_gauss(mesh->order - 1)};
  allocate(modes, pool, &line, kind, ranks);
  if (!pool_agree(pool, mesh->comm, error)) return false;

  // One rank computes: eigenvectors are not unique, and all ranks must use the same.
  Pool scratch = {0};
  const bool computed =
      parallel_rank(mesh->comm) > 0 || compute(modes, &scratch, &line, kind, ranks, error);
  pool_free(&scratch);
  if (!error_agree(mesh->comm, computed, error)) return false;
  MPI_Bcast(modes->vectors, modes->rows * modes->count, MPI_DOUBLE, 0, mesh->comm);
  MPI_Bcast(modes->values, modes->count, MPI_DOUBLE, 0, mesh->comm);
  return true;
}
