#include "sem/solvers/iterative/coarse_correction.h"

#include <cblas.h>

#include "base/parallel.h"
#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/solvers/iterative/coarse_solver.h"
#include "sem/space/metric.h"
#include "sem/space/subset.h"

enum { MOST_CORNERS = 8 };

struct CoarseCorrection {
  const Space *space;
  int corners;
  Subset vertices;
  double *hats;   // [corner][pressure point]
  double *values; // [vertex]
  double *copies; // of those: [element][corner]
  CoarseSolver *solver;
};

static void fill_element_matrix(const Space *space, const Basis *linear, LocalIndex element,
                                double *matrix) {
  const int size = space->mesh->element_size, corners = linear->node_count;
  double *gradient = space->scratch, *flux = gradient + 3 * size;
  for (int corner = 0; corner < corners; corner++) {
    double hat[MOST_CORNERS] = {0};
    hat[corner] = 1;
    basis_evaluate(linear, ALL_AXES, hat, NULL, gradient);
    for (int axis = 0; axis < linear->dimension; axis++)
      metric_apply_row(space->stiffness, space->nodal, element, axis, 1, gradient,
                       flux + axis * size);
    basis_evaluate_transpose(linear, ALL_AXES, NULL, flux, matrix + corner * corners);
  }
}

// E holds the pressure near zero at an outflow by a penalty, which grows with the order squared.
// Without an outflow, holding any one vertex picks a solution.
static void hold(const CoarseCorrection *self, const Boundary *boundary, double *matrices) {
  const Mesh *mesh = self->space->mesh;
  const size_t corners = self->corners;
  for (const BoundaryFace *face = mesh->faces; face < mesh->faces + mesh->face_count; face++) {
    if (boundary->conditions[face->boundary].kind != BOUNDARY_OUTFLOW) continue;
    for (size_t corner = 0; corner < corners; corner++)
      if ((int)(corner >> face->side / 2 & 1) == face->side % 2)
        matrices[(face->element * corners + corner) * corners + corner] *=
            mesh->order * mesh->order;
  }
  if (!boundary->has_outflow && parallel_rank(mesh->comm) == 0) matrices[0] *= 2;
}

static bool assemble(CoarseCorrection *self, Pool *pool, Pool *scratch, const Boundary *boundary,
                     Error *error) {
  const Space *space = self->space;
  const Mesh *mesh = space->mesh;
  const Rule ends = {2, {-1, 1}, {1, 1}};
  const Rule lobatto = rule_lobatto(mesh->order + 1), gauss = rule_gauss(mesh->order - 1);
  const Basis *at_nodes = basis_create(scratch, mesh->dimension, &ends, &lobatto);
  const Basis *at_pressures = basis_create(scratch, mesh->dimension, &ends, &gauss);
  const size_t entries = (size_t)self->corners * self->corners;
  double *matrices = pool_doubles(scratch, entries * mesh->element_count);
  self->hats = pool_doubles(pool, (size_t)self->corners * space->element_pressures);
  self->values = pool_doubles(pool, self->vertices.count);
  self->copies = pool_doubles(pool, (size_t)self->corners * mesh->element_count);
  if (!pool_agree(scratch, mesh->comm, error) || !pool_agree(pool, mesh->comm, error)) return false;
  for (int corner = 0; corner < self->corners; corner++) {
    double hat[MOST_CORNERS] = {0};
    hat[corner] = 1;
    basis_apply(at_pressures, hat, self->hats + corner * space->element_pressures);
  }
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    fill_element_matrix(space, at_nodes, element, matrices + element * entries);
  hold(self, boundary, matrices);
  const CoarseSystem system = {mesh, self->corners, &self->vertices, matrices};
  return coarse_solver_create(pool, &system, &self->solver, error);
}

bool coarse_correction_create(Pool *pool, const Boundary *boundary, CoarseCorrection **created,
                              Error *error) {
  const Mesh *mesh = boundary->space->mesh;
  CoarseCorrection *self = *created = pool_take(pool, 1, sizeof *self);
  if (!pool_agree(pool, mesh->comm, error)) return false;
  *self = (CoarseCorrection){.space = boundary->space, .corners = 1 << mesh->dimension};
  int points[MOST_CORNERS];
  for (int corner = 0, n = mesh->order + 1; corner < self->corners; corner++)
    points[corner] = ((corner / 4 * n + corner / 2 % 2) * n + corner % 2) * mesh->order;
  Pool scratch = {0};
  const bool made = subset_init(&self->vertices, pool, mesh, self->corners, points, error) &&
                    assemble(self, pool, &scratch, boundary, error);
  pool_free(&scratch);
  return made;
}

void coarse_correction_release(CoarseCorrection *self) {
  if (self) coarse_solver_release(self->solver);
}

void coarse_correction_apply(const CoarseCorrection *self, const double *residual,
                             double *pressure) {
  const int timer = profiler_enter(self->space->mesh->profiler, "coarse solve");
  const int elements = self->space->mesh->element_count, points = self->space->element_pressures;
  const int corners = self->corners;
  const size_t count = (size_t)elements * corners;
  const LocalIndex *slots = self->vertices.slots;
  cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, corners, elements, points, 1, self->hats,
              points, residual, points, 0, self->copies, corners);
  vector_zero(self->vertices.count, self->values);
  for (size_t i = 0; i < count; i++) self->values[slots[i]] += self->copies[i];
  coarse_solver_apply(self->solver, self->values);
  for (size_t i = 0; i < count; i++) self->copies[i] = self->values[slots[i]];
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, points, elements, corners, 1, self->hats,
              points, self->copies, corners, 0, pressure, points);
  profiler_leave(self->space->mesh->profiler, timer);
}
