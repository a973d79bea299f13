// With its added layers, an element's pressure has the shape of its velocity, and the added points
// have the places of the faces' nodes.
#include "sem/solvers/iterative/schwarz.h"

#include <math.h>

#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/element/lattice.h"
#include "sem/solvers/line.h"

typedef struct {
  Contraction to_modes[3], from_modes[3];
  double values[3][MAX_POINTS];
} Local;

struct Schwarz {
  const Space *space;
  const FaceOverlap *overlap;
  double *shares; // [pressure point]: one over the number of elements that solve there
  Local *locals;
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

// `widths` are those of the neighbor below, the element and the neighbor above. Where there is no
// neighbor, its width is zero and the end's condition applies.
static bool plan_axis(Local *local, Pool *pool, const Mesh *mesh, int axis, const double widths[3],
                      const BoundaryKind ends[2], Error *error) {
  const int n = mesh->order + 1, below = widths[0] > 0, above = widths[2] > 0;
  const double edges[4] = {-widths[0], 0, widths[1], widths[1] + widths[2]};
  const Line line = line_describe(
      mesh->order, 1 + below + above, edges + !below,
      (BoundaryKind[]){below ? BOUNDARY_WALL : ends[0], above ? BOUNDARY_WALL : ends[1]});
  const int count = n - 2 + below + above;
  double vectors[MAX_POINTS * MAX_POINTS], matrix[MAX_POINTS * MAX_POINTS] = {0};
  if (!line_diagonalize(&line, MODES_PRESSURE, below ? n - 3 : 0, count, vectors,
                        local->values[axis], error))
    return false;
  for (int mode = 0; mode < count; mode++)
    vector_copy(count, vectors + mode * count, matrix + mode * n + !below);
  for (int mode = count; mode < n; mode++) local->values[axis][mode] = 1;
  const int inner = lattice_stride(n, axis);
  const ContractionShape shape = {mesh->element_size / inner / n, n, n, inner};
  local->to_modes[axis] = contraction_plan(pool, shape, matrix, false, false);
  local->from_modes[axis] = contraction_plan(pool, shape, matrix, true, false);
  return true;
}

// `ends` is [element][side], and `sent` holds the elements' widths.
static bool plan_element(Schwarz *self, Pool *pool, LocalIndex element, const BoundaryKind *ends,
                         Error *error) {
  const Space *space = self->space;
  const int dimension = space->mesh->dimension, on_side = self->overlap->on_side;
  const size_t first = (size_t)element * self->overlap->count;
  ends += (size_t)element * 6;
  for (int axis = 0; axis < dimension; axis++) {
    const size_t low = first + 2 * axis * on_side;
    const double widths[3] = {face_overlap_received(self->overlap, low), self->overlap->sent[low],
                              face_overlap_received(self->overlap, low + on_side)};
    if (!plan_axis(&self->locals[element], pool, space->mesh, axis, widths, ends + 2 * axis, error))
      return false;
  }
  double *shares = self->shares + (size_t)element * space->element_pressures;
  for (int i = 0; i < self->overlap->count; i++)
    shares[self->overlap->pressures[i]] += face_overlap_received(self->overlap, first + i) > 0;
  for (int i = 0; i < space->element_pressures; i++) shares[i] = 1 / (1 + shares[i]);
  return true;
}

static bool plan(Schwarz *self, Pool *pool, const Boundary *boundary, BoundaryKind *ends,
                 Error *error) {
  const Mesh *mesh = self->space->mesh;
  for (const BoundaryFace *face = mesh->faces; face < mesh->faces + mesh->face_count; face++)
    ends[(size_t)face->element * 6 + face->side] = boundary->conditions[face->boundary].kind;
  double *sent = self->overlap->sent;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    double widths[3] = {0};
    measure_widths(self->space, element, widths);
    for (int i = 0; i < self->overlap->count; i++)
      *sent++ = widths[i * mesh->dimension / self->overlap->count];
  }
  face_overlap_trade(self->overlap);
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    if (!plan_element(self, pool, element, ends, error)) return false;
  return pool_check(pool, error);
}

bool schwarz_create(Pool *pool, const Boundary *boundary, const FaceOverlap *overlap,
                    Schwarz **created, Error *error) {
  const Space *space = boundary->space;
  const Mesh *mesh = space->mesh;
  const Schwarz made = {space, overlap, pool_doubles(pool, space->pressure_size),
                        pool_take(pool, mesh->element_count, sizeof(Local))};
  Schwarz *self = *created = pool_take(pool, 1, sizeof *self);
  BoundaryKind *ends = pool_take(pool, (size_t)mesh->element_count * 6, sizeof *ends);
  if (!pool_agree(pool, mesh->comm, error)) return false;
  *self = made;
  return error_agree(mesh->comm, plan(self, pool, boundary, ends, error), error);
}

// Copies between an element's pressures and the inside of its extension.
static void embed(const Mesh *mesh, bool inward, const double *restrict from, double *restrict to) {
  const int n = mesh->order + 1, m = n - 2, solid = mesh->dimension == 3;
  for (int k = 0; k < (solid ? m : 1); k++)
    for (int j = 0; j < m; j++) {
      const int plain = (k * m + j) * m, extended = ((k + solid) * n + j + 1) * n + 1;
      vector_copy(m, from + (inward ? plain : extended), to + (inward ? extended : plain));
    }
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

void schwarz_apply(const Schwarz *self, const double *residual, double *pressure) {
  const int timer = profiler_enter(self->space->mesh->profiler, "Schwarz");
  const Space *space = self->space;
  const Mesh *mesh = space->mesh;
  const FaceOverlap *overlap = self->overlap;
  const size_t elements = mesh->element_count, points = space->element_pressures;
  const size_t count = overlap->count;
  double *extended = space->scratch;
  for (size_t e = 0; e < elements; e++)
    for (size_t i = 0; i < count; i++)
      overlap->sent[e * count + i] = residual[e * points + overlap->pressures[i]];
  face_overlap_trade(overlap);
  for (size_t e = 0; e < elements; e++) {
    vector_zero(mesh->element_size, extended);
    embed(mesh, true, residual + e * points, extended);
    for (size_t i = 0; i < count; i++)
      extended[overlap->nodes[i]] = face_overlap_received(overlap, e * count + i);
    solve_locally(mesh, &self->locals[e], extended, extended + mesh->element_size);
    embed(mesh, false, extended, pressure + e * points);
    for (size_t i = 0; i < count; i++) overlap->sent[e * count + i] = extended[overlap->nodes[i]];
  }
  // E punishes jumps, so both sides of a face take the mean of what was found for them.
  face_overlap_trade(overlap);
  for (size_t e = 0; e < elements; e++)
    for (size_t i = 0; i < count; i++)
      pressure[e * points + overlap->pressures[i]] += face_overlap_received(overlap, e * count + i);
  for (size_t i = 0; i < space->pressure_size; i++) pressure[i] *= self->shares[i];
  profiler_leave(self->space->mesh->profiler, timer);
}
