// Along an axis, an element's functions are its own pressures, and at each end a hat: two ramps
// that meet at the face. So their coefficients have the shape of the element's velocity, and a hat
// has the place of a node that just those elements share which the hat covers.
#include "sem/solvers/iterative/schwarz.h"

#include <math.h>

#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/element/local_solve.h"
#include "sem/element/sample.h"
#include "sem/solvers/line.h"
#include "sem/space/batch.h"

// A batch's local problems.
typedef struct {
  LocalSolve solve;
  Lanes open[6]; // zero for a side without a neighbor, which has no hat
} Local;

struct Schwarz {
  const Space *space;
  double ramp[MAX_POINTS];    // at the pressure points; it is 1 at the last
  const AxisBasis *functions; // from coefficients to pressures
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
static bool plan_axis(const Schwarz *self, LocalIndex element, int axis, const double widths[3],
                      const BoundaryKind ends[2], Error *error) {
  const Mesh *mesh = self->space->mesh;
  const int n = mesh->order + 1, below = widths[0] > 0, above = widths[2] > 0;
  const double edges[4] = {-widths[0], 0, widths[1], widths[1] + widths[2]};
  const Line line = line_describe(
      mesh->order, 1 + below + above, edges + !below,
      (BoundaryKind[]){below ? BOUNDARY_OUTFLOW : ends[0], above ? BOUNDARY_OUTFLOW : ends[1]});
  const int count = n - 2 + below + above;
  double functions[3 * MAX_POINTS * MAX_POINTS] = {0};
  double vectors[MAX_POINTS * MAX_POINTS], values[MAX_POINTS];
  list_functions(self, below, above, functions);
  if (!line_diagonalize_span(&line, count, functions, vectors, values, error)) return false;
  Local *local = &self->locals[element / LANES];
  const LocalAxis *along = &local->solve.axes[axis];
  const int lane = element % LANES;
  for (int mode = 0; mode < count; mode++) {
    double vector[MAX_POINTS] = {0};
    vector_copy(count, vectors + mode * count, vector + !below);
    for (int i = 0; i < n; i++) along->to_modes[mode * n + i][lane] = vector[i];
    halve_jumps(self, below, above, vector);
    for (int i = 0; i < n; i++) along->from_modes[i * n + mode][lane] = vector[i];
    along->values[mode][lane] = values[mode];
  }
  local->open[2 * axis][lane] = below;
  local->open[2 * axis + 1][lane] = above;
  return true;
}

// `ends` is [element][side].
static bool plan_locals(const Schwarz *self, const Boundary *boundary, const FaceOverlap *overlap,
                        BoundaryKind *ends, Error *error) {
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
      if (!plan_axis(self, (LocalIndex)e, axis, widths, ends + e * 6 + 2 * axis, error))
        return false;
    }
  return true;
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
  self->functions = axis_basis_of_matrices(pool, n, m, matrix, NULL);
}

// At a corner that juts into the fluid, another element has a hat where this one has none.
static void clear_closed_sides(const Mesh *mesh, const Local *local, LaneField coefficients) {
  const int n = mesh->order + 1;
  const ptrdiff_t strides[3] = {1, coefficients.row, coefficients.plane};
  for (int side = 0; side < 2 * mesh->dimension; side++) {
    const int axis = side / 2;
    Lanes *face = coefficients.values + side % 2 * mesh->order * strides[axis];
    for (int j = 0; j < (mesh->dimension == 3 ? n : 1); j++)
      for (int i = 0; i < n; i++)
        face[i * strides[axis == 0] + j * strides[axis == 2 ? 1 : 2]] *= local->open[side];
  }
}

static void count_shares(const Schwarz *self) {
  const Space *space = self->space;
  const Mesh *mesh = space->mesh;
  const LaneField ones = batch_scratch(space->batches, 1);
  for (LocalIndex batch = 0; batch < batch_count(mesh); batch++) {
    for (ptrdiff_t i = 0; i < ones.component; i++) ones.values[i] = (Lanes){0} + 1;
    clear_closed_sides(mesh, &self->locals[batch], ones);
    batch_scatter_add(space->batches, batch, 1, ones, self->shares);
  }
  halo_combine(space->halo, HALO_SUM, 1, self->shares);
  for (LocalIndex i = 0; i < mesh->node_count; i++) self->shares[i] = 1 / fmax(self->shares[i], 1);
}

bool schwarz_create(Pool *pool, const Boundary *boundary, const FaceOverlap *overlap,
                    Schwarz **created, Error *error) {
  const Mesh *mesh = boundary->space->mesh;
  if (mesh->order < 3)
    return error_set(error, ERROR_INPUT, "the iterative solver needs order 3 or more");
  Schwarz made = {.space = boundary->space,
                  .locals = pool_take(pool, batch_count(mesh), sizeof(Local)),
                  .shares = pool_doubles(pool, mesh->node_count),
                  .moments = pool_doubles(pool, mesh->node_count),
                  .amounts = pool_doubles(pool, mesh->node_count)};
  for (LocalIndex batch = 0; made.locals && batch < batch_count(mesh); batch++)
    made.locals[batch].solve = local_solve_create(pool, mesh->dimension, mesh->order + 1);
  plan_ramps(&made, pool);
  Schwarz *self = *created = pool_take(pool, 1, sizeof *self);
  BoundaryKind *ends = pool_take(pool, (size_t)mesh->element_count * 6, sizeof *ends);
  if (!pool_agree(pool, mesh->comm, error) || !made.locals) return false;
  *self = made;
  if (!error_agree(mesh->comm, plan_locals(self, boundary, overlap, ends, error), error))
    return false;
  count_shares(self);
  return true;
}

// The functions of a batch, whose values are the pressures of all its planes.
static Sample place_functions(const Schwarz *self) {
  const Space *space = self->space;
  Lanes *pressures = batch_scratch(space->batches, 1).values;
  Sample sample = sample_place(self->functions, space->mesh->dimension, 1, self->functions->points,
                               pressures + space->element_pressures);
  sample.wanted = SAMPLE_VALUES;
  sample.values = pressures;
  sample.ahead = batch_read_ahead(space->batches);
  return sample;
}

static Sample on_plane(Sample sample, int plane) {
  sample.values += plane * sample.basis->points * sample.basis->points;
  return sample;
}

// The residual's integrals against every function.
static void take_moments(const Schwarz *self, const double *residual) {
  const Space *space = self->space;
  const Sample whole = place_functions(self);
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++) {
    batch_expect_elements(space->batches, batch, space->element_pressures, residual);
    batch_read(space->mesh, batch, space->element_pressures, residual, whole.values);
    for (int k = 0; k < sample_plane_count(&whole); k++) {
      const Sample plane = on_plane(whole, k);
      sample_points(&plane, axis_evaluate_transpose, 0, plane.basis->points);
      sample_rows(&plane, axis_evaluate_transpose, k);
    }
    sample_planes(&whole, axis_evaluate_transpose);
    batch_clear_new_nodes(space->batches, batch, 1, self->moments);
    batch_scatter_add(space->batches, batch, 1, whole.nodal, self->moments);
  }
  halo_combine(space->halo, HALO_SUM, 1, self->moments);
}

static void find_amounts(const Schwarz *self) {
  const Space *space = self->space;
  const LaneField data = batch_scratch(space->batches, 1);
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++) {
    const LocalSolve *next = &self->locals[batch + (batch + 1 < batch_count(space->mesh))].solve;
    batch_expect(space->batches, batch, next->axes[0].to_modes, next->bytes);
    batch_expect_nodes(space->batches, batch, 1, self->moments);
    batch_gather(space->batches, batch, self->moments, data);
    local_solve_apply(&self->locals[batch].solve, data, data.values + data.component,
                      batch_read_ahead(space->batches));
    batch_clear_new_nodes(space->batches, batch, 1, self->amounts);
    batch_scatter_add(space->batches, batch, 1, data, self->amounts);
  }
  halo_combine(space->halo, HALO_SUM, 1, self->amounts);
}

static void combine_functions(const Schwarz *self, double *pressure) {
  const Space *space = self->space;
  const Sample whole = place_functions(self);
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++) {
    const NodeRange range = batch_new_nodes(space->batches, batch);
    for (size_t i = range.first; i < range.end; i++) self->amounts[i] *= self->shares[i];
    batch_expect_nodes(space->batches, batch, 1, self->amounts);
    batch_expect_nodes(space->batches, batch, 1, self->shares);
    batch_expect_elements(space->batches, batch, space->element_pressures, pressure);
    batch_gather(space->batches, batch, self->amounts, whole.nodal);
    clear_closed_sides(space->mesh, &self->locals[batch], whole.nodal);
    sample_planes(&whole, axis_evaluate);
    for (int k = 0; k < sample_plane_count(&whole); k++) {
      const Sample plane = on_plane(whole, k);
      sample_rows(&plane, axis_evaluate, k);
      sample_points(&plane, axis_evaluate, 0, plane.basis->points);
    }
    batch_add(space->mesh, batch, space->element_pressures, 1, whole.values, pressure);
  }
}

void schwarz_add(const Schwarz *self, const double *residual, double *pressure) {
  const int timer = profiler_enter(self->space->mesh->profiler, "Schwarz");
  take_moments(self, residual);
  find_amounts(self);
  combine_functions(self, pressure);
  profiler_leave(self->space->mesh->profiler, timer);
}
