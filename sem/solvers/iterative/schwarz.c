// Along an axis, an element's functions are its own pressures, and at each end a hat: two ramps
// that meet at the face. So their coefficients have the shape of the element's velocity, and a hat
// has the place of a node that just those elements share which the hat covers.
#include "sem/solvers/iterative/schwarz.h"

#include <math.h>

#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/element/lattice.h"
#include "sem/solvers/line.h"

typedef struct {
  Contraction to_modes[3], from_modes[3];
  double values[3][MAX_POINTS];
  bool closed[6]; // a side without a neighbor has no hat
} Local;

struct Schwarz {
  const Space *space;
  double ramp[MAX_POINTS];       // at the pressure points; it is 1 at the last
  Contraction spread[3], sum[3]; // from coefficients to pressures, and its transpose
  Local *locals;
  double *shares;            // [node]: one over the number of elements that solve for it
  double *moments, *amounts; // [node]
};

// Across each pair of faces: volume over mean area.
static void measure_widths(const Space *space, LocalIndex element, double widths[3]) {
  const Mesh *mesh = space->mesh;
  const double *weights = space->nodal->weights;
  const Geometry geometry = geometry_evaluate(mesh, space->nodal, element, space->scratch);
  for (int axis = 0; axis < mesh->dimension; axis++) {
    double area = 0;
    for (int i = 0; i < mesh->element_size; i++)
      area += weights[i] * sqrt(geometry_area_squared(&geometry, axis, i)) / 2;
    widths[axis] = vector_dot(mesh->element_size, weights, geometry.jacobian) / area;
  }
}

// Their values on the line of the element and its neighbors: [function][point].
static void list_functions(const Schwarz *self, bool below, bool above, double *functions) {
  const int m = self->space->mesh->order - 1, size = (1 + below + above) * m;
  double *own = functions + below * (size + m), *upper = own + m * size;
  for (int i = 0; i < m; i++) {
    own[i * size + i] = 1;
    if (below) functions[i] = functions[2 * m - 1 - i] = self->ramp[i];
    if (above) upper[i] = upper[2 * m - 1 - i] = self->ramp[i];
  }
}

// E punishes jumps, so the two points at a face each take the mean of what their own element and
// the neighbor found for them, and the ramps fade that change out. The hats' coefficients are
// averaged anyway. This halves the rest, which is the jump between the two points.
static void halve_jumps(const Schwarz *self, bool below, bool above, double *coefficients) {
  const int m = self->space->mesh->order - 1;
  double *own = coefficients + 1;
  const double low = below ? own[0] + above * coefficients[m + 1] * self->ramp[0] : 0;
  const double high = above ? own[m - 1] + below * coefficients[0] * self->ramp[0] : 0;
  for (int i = 0; i < m; i++) own[i] -= (low * self->ramp[m - 1 - i] + high * self->ramp[i]) / 2;
}

// `widths` are those of the neighbor below, the element and the neighbor above. Where there is no
// neighbor, its width is zero and the end's condition applies.
static bool plan_axis(const Schwarz *self, Local *local, Pool *pool, int axis,
                      const double widths[3], const BoundaryKind ends[2], Error *error) {
  const Mesh *mesh = self->space->mesh;
  const int n = mesh->order + 1, below = widths[0] > 0, above = widths[2] > 0;
  const double edges[4] = {-widths[0], 0, widths[1], widths[1] + widths[2]};
  const Line line = line_describe(
      mesh->order, 1 + below + above, edges + !below,
      (BoundaryKind[]){below ? BOUNDARY_OUTFLOW : ends[0], above ? BOUNDARY_OUTFLOW : ends[1]});
  const int count = n - 2 + below + above;
  double functions[3 * MAX_POINTS * MAX_POINTS] = {0};
  double vectors[MAX_POINTS * MAX_POINTS], matrix[MAX_POINTS * MAX_POINTS] = {0};
  list_functions(self, below, above, functions);
  if (!line_diagonalize_span(&line, count, functions, vectors, local->values[axis], error))
    return false;
  for (int mode = 0; mode < count; mode++)
    vector_copy(count, vectors + mode * count, matrix + mode * n + !below);
  for (int mode = count; mode < n; mode++) local->values[axis][mode] = 1;
  const int inner = lattice_stride(n, axis);
  const ContractionShape shape = {mesh->element_size / inner / n, n, n, inner};
  local->to_modes[axis] = contraction_plan(pool, shape, matrix, false, false);
  for (int mode = 0; mode < count; mode++) halve_jumps(self, below, above, matrix + mode * n);
  local->from_modes[axis] = contraction_plan(pool, shape, matrix, true, false);
  local->closed[2 * axis] = !below;
  local->closed[2 * axis + 1] = !above;
  return true;
}

// `ends` is [element][side].
static bool plan_locals(Schwarz *self, Pool *pool, const Boundary *boundary,
                        const FaceOverlap *overlap, BoundaryKind *ends, Error *error) {
  const Mesh *mesh = self->space->mesh;
  for (const BoundaryFace *face = mesh->faces; face < mesh->faces + mesh->face_count; face++)
    ends[(size_t)face->element * 6 + face->side] = boundary->conditions[face->boundary].kind;
  double *sent = overlap->sent;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    double widths[3] = {0};
    measure_widths(self->space, element, widths);
    for (int i = 0; i < overlap->count; i++) *sent++ = widths[i * mesh->dimension / overlap->count];
  }
  face_overlap_trade(overlap);
  for (size_t e = 0; e < (size_t)mesh->element_count; e++)
    for (int axis = 0; axis < mesh->dimension; axis++) {
      const size_t low = e * overlap->count + 2 * axis * overlap->on_side;
      const double widths[3] = {face_overlap_received(overlap, low), overlap->sent[low],
                                face_overlap_received(overlap, low + overlap->on_side)};
      if (!plan_axis(self, &self->locals[e], pool, axis, widths, ends + e * 6 + 2 * axis, error))
        return false;
    }
  return pool_check(pool, error);
}

// A parabola: a line would be better for thin elements, and worse for cubes.
static void plan_ramps(Schwarz *self, Pool *pool) {
  const Mesh *mesh = self->space->mesh;
  const int n = mesh->order + 1, m = n - 2;
  const Rule gauss = rule_gauss(m);
  double matrix[MAX_POINTS * MAX_POINTS] = {0};
  for (int i = 0; i < m; i++) {
    self->ramp[i] = pow((1 + gauss.points[i]) / (1 + gauss.points[m - 1]), 2);
    matrix[i * n + i + 1] = 1;
    matrix[i * n + n - 1] = matrix[(m - 1 - i) * n] = self->ramp[i];
  }
  for (int axis = 0; axis < mesh->dimension; axis++) {
    const int outer = lattice_stride(m, mesh->dimension - 1 - axis);
    const int inner = lattice_stride(n, axis);
    self->spread[axis] =
        contraction_plan(pool, (ContractionShape){outer, n, m, inner}, matrix, false, false);
    self->sum[axis] =
        contraction_plan(pool, (ContractionShape){outer, m, n, inner}, matrix, true, false);
  }
}

// At a corner that juts into the fluid, another element has a hat where this one has none.
static void clear_closed_sides(const Mesh *mesh, const Local *local, double *coefficients) {
  const int n = mesh->order + 1;
  for (int side = 0; side < 2 * mesh->dimension; side++) {
    const int inner = lattice_stride(n, side / 2);
    for (int at = side % 2 * mesh->order * inner; local->closed[side] && at < mesh->element_size;
         at += n * inner)
      for (int i = 0; i < inner; i++) coefficients[at + i] = 0;
  }
}

static void count_shares(const Schwarz *self) {
  const Mesh *mesh = self->space->mesh;
  double *ones = self->space->scratch;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    vector_fill(mesh->element_size, 1, ones);
    clear_closed_sides(mesh, &self->locals[element], ones);
    mesh_scatter_add(mesh, element, 1, ones, self->shares);
  }
  halo_combine(self->space->halo, HALO_SUM, 1, self->shares);
  for (LocalIndex i = 0; i < mesh->node_count; i++) self->shares[i] = 1 / fmax(self->shares[i], 1);
}

bool schwarz_create(Pool *pool, const Boundary *boundary, const FaceOverlap *overlap,
                    Schwarz **created, Error *error) {
  const Mesh *mesh = boundary->space->mesh;
  const Schwarz made = {.space = boundary->space,
                        .locals = pool_take(pool, mesh->element_count, sizeof(Local)),
                        .shares = pool_doubles(pool, mesh->node_count),
                        .moments = pool_doubles(pool, mesh->node_count),
                        .amounts = pool_doubles(pool, mesh->node_count)};
  Schwarz *self = *created = pool_take(pool, 1, sizeof *self);
  BoundaryKind *ends = pool_take(pool, (size_t)mesh->element_count * 6, sizeof *ends);
  if (!pool_agree(pool, mesh->comm, error)) return false;
  *self = made;
  plan_ramps(self, pool);
  if (!error_agree(mesh->comm, plan_locals(self, pool, boundary, overlap, ends, error), error))
    return false;
  count_shares(self);
  return true;
}

// In place, with one array of scratch. Only a closed mesh of one element has a zero mode.
static void solve_locally(const Mesh *mesh, const Local *local, double *data, double *spare) {
  const int n = mesh->order + 1;
  double *arrays[2] = {data, spare};
  for (int axis = 0; axis < mesh->dimension; axis++)
    contraction_apply(&local->to_modes[axis], arrays[axis % 2], arrays[(axis + 1) % 2]);
  double *restrict row = arrays[mesh->dimension % 2];
  const double *restrict along_x = local->values[0];
  const bool singular = along_x[0] + local->values[1][0] + local->values[2][0] == 0;
  for (int k = 0; k < (mesh->dimension == 3 ? n : 1); k++)
    for (int j = 0; j < n; j++, row += n) {
      const double rest = local->values[1][j] + local->values[2][k];
      for (int i = 0; i < n; i++) row[i] /= rest + along_x[i];
    }
  if (singular) arrays[mesh->dimension % 2][0] = 0;
  for (int axis = mesh->dimension - 1; axis >= 0; axis--)
    contraction_apply(&local->from_modes[axis], arrays[(axis + 1) % 2], arrays[axis % 2]);
}

// The residual's integrals against every function.
static void take_moments(const Schwarz *self, const double *residual) {
  const Space *space = self->space;
  const Mesh *mesh = space->mesh;
  vector_zero(mesh->node_count, self->moments);
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const double *from = residual + (size_t)element * space->element_pressures;
    for (int axis = 0; axis < mesh->dimension; axis++) {
      double *to = space->scratch + axis % 2 * mesh->element_size;
      contraction_apply(&self->sum[axis], from, to);
      from = to;
    }
    mesh_scatter_add(mesh, element, 1, from, self->moments);
  }
  halo_combine(space->halo, HALO_SUM, 1, self->moments);
}

static void find_amounts(const Schwarz *self) {
  const Mesh *mesh = self->space->mesh;
  double *data = self->space->scratch;
  vector_zero(mesh->node_count, self->amounts);
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    mesh_gather(mesh, element, 1, self->moments, data);
    solve_locally(mesh, &self->locals[element], data, data + mesh->element_size);
    mesh_scatter_add(mesh, element, 1, data, self->amounts);
  }
  halo_combine(self->space->halo, HALO_SUM, 1, self->amounts);
  for (LocalIndex i = 0; i < mesh->node_count; i++) self->amounts[i] *= self->shares[i];
}

static void combine_functions(const Schwarz *self, double *pressure) {
  const Space *space = self->space;
  const Mesh *mesh = space->mesh;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    double *from = space->scratch + mesh->dimension % 2 * mesh->element_size;
    mesh_gather(mesh, element, 1, self->amounts, from);
    clear_closed_sides(mesh, &self->locals[element], from);
    for (int axis = mesh->dimension - 1; axis >= 0; axis--) {
      double *to = axis > 0 ? space->scratch + axis % 2 * mesh->element_size
                            : pressure + (size_t)element * space->element_pressures;
      contraction_apply(&self->spread[axis], from, to);
      from = to;
    }
  }
}

void schwarz_apply(const Schwarz *self, const double *residual, double *pressure) {
  const int timer = profiler_enter(self->space->mesh->profiler, "Schwarz");
  take_moments(self, residual);
  find_amounts(self);
  combine_functions(self, pressure);
  profiler_leave(self->space->mesh->profiler, timer);
}
