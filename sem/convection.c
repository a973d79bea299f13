#include "sem/convection.h"

#include "sem/basis.h"

_Static_assert((3 * MAX_POINTS + 1) / 2 <= MAX_RULE_POINTS, "the finest rule must fit");

// A vector field at an element's points.
typedef struct {
  double *values;   // [component][point]
  double *gradient; // [component][axis][point], by the reference coordinates
  double *carrier;  // [axis][point]: minus its weighted flux along each reference axis
} Sample;

struct Convection {
  const Space *space;
  const Basis *basis;
  Metric *metrics;
  Sample flow, other;
  double *integrand;
};

Convection *convection_create(Pool *pool, const Space *space, bool dealias) {
  const int dimension = space->mesh->dimension, nodes = space->mesh->order + 1;
  const Rule lobatto = rule_lobatto(nodes), gauss = rule_gauss((3 * nodes + 1) / 2);
  const Basis *basis = dealias ? basis_create(pool, dimension, &lobatto, &gauss) : space->nodal;
  Convection *convection = pool_take(pool, 1, sizeof *convection);
  if (!basis || !convection) return NULL;
  *convection =
      (Convection){space, basis, metric_create(pool, space->mesh, basis, METRIC_COFACTORS, NULL),
                   .integrand = pool_doubles(pool, basis->point_count)};
  const size_t vector = (size_t)dimension * basis->point_count;
  for (int i = 0; i < 2; i++)
    *(i ? &convection->other : &convection->flow) =
        (Sample){pool_doubles(pool, vector), pool_doubles(pool, dimension * vector),
                 pool_doubles(pool, vector)};
  return convection;
}

// With no axes, the values alone.
static void take_sample(const Convection *convection, LocalIndex element, const double *field,
                        unsigned axes, const Sample *sample) {
  const Mesh *mesh = convection->space->mesh;
  const int dimension = mesh->dimension, points = convection->basis->point_count;
  double *nodal = convection->space->scratch;
  mesh_gather(mesh, element, dimension, field, nodal);
  for (int c = 0; c < dimension; c++)
    basis_evaluate(convection->basis, axes, nodal + c * mesh->element_size,
                   sample->values + c * points, sample->gradient + c * dimension * points);
  for (int axis = 0; axes && axis < dimension; axis++)
    metric_apply_row(&convection->metrics[element], axis, -1, sample->values,
                     sample->carrier + axis * points);
}

// out = a[0] b[0] + a[1] b[1] + ...
static void dot(const Basis *basis, const double *restrict a, const double *restrict b,
                double *restrict out) {
  const int points = basis->point_count;
  if (basis->dimension == 2)
    for (int q = 0; q < points; q++) out[q] = a[q] * b[q] + a[points + q] * b[points + q];
  else
    for (int q = 0; q < points; q++)
      out[q] = a[q] * b[q] + a[points + q] * b[points + q] + a[2 * points + q] * b[2 * points + q];
}

// load -= the integral of v . (carrying . grad carried)
static void subtract_transport(const Convection *convection, LocalIndex element,
                               const Sample *carrying, const Sample *carried, double *load) {
  const Mesh *mesh = convection->space->mesh;
  const Basis *basis = convection->basis;
  const int dimension = mesh->dimension, points = basis->point_count;
  double *nodal = convection->space->scratch;
  for (int c = 0; c < dimension; c++) {
    dot(basis, carrying->carrier, carried->gradient + c * dimension * points,
        convection->integrand);
    basis_apply_transpose(basis, convection->integrand, nodal + c * mesh->element_size);
  }
  mesh_scatter_add(mesh, element, dimension, nodal, load);
}

void convection_subtract(const Convection *convection, const double *velocity, double *load) {
  const int timer = profiler_enter(convection->space->mesh->profiler, "convection");
  for (LocalIndex element = 0; element < convection->space->mesh->element_count; element++) {
    take_sample(convection, element, velocity, ALL_AXES, &convection->flow);
    subtract_transport(convection, element, &convection->flow, &convection->flow, load);
  }
  profiler_leave(convection->space->mesh->profiler, timer);
}

void convection_derivative_subtract(const Convection *convection, const double *velocity,
                                    const double *change, double *load) {
  const int timer = profiler_enter(convection->space->mesh->profiler, "tangent convection");
  for (LocalIndex element = 0; element < convection->space->mesh->element_count; element++) {
    take_sample(convection, element, velocity, ALL_AXES, &convection->flow);
    take_sample(convection, element, change, ALL_AXES, &convection->other);
    subtract_transport(convection, element, &convection->flow, &convection->other, load);
    subtract_transport(convection, element, &convection->other, &convection->flow, load);
  }
  profiler_leave(convection->space->mesh->profiler, timer);
}

// For one axis: strain = adjoint . slopes, and each component's slope then gives way to its flux,
// adjoint * carrier. One pass does both, because these arrays are too many for the fastest cache.
static void exchange_slopes(const Basis *basis, const double *restrict adjoint,
                            const double *restrict carrier, double *restrict slopes,
                            double *restrict strain) {
  const int points = basis->point_count, stride = basis->dimension * points;
  const bool solid = basis->dimension == 3;
#pragma omp simd
  for (int q = 0; q < points; q++) {
    const double x = adjoint[q], y = adjoint[points + q];
    double sum = x * slopes[q] + y * slopes[stride + q];
    slopes[q] = x * carrier[q];
    slopes[stride + q] = y * carrier[q];
    if (solid) {
      sum += adjoint[2 * points + q] * slopes[2 * stride + q];
      slopes[2 * stride + q] = adjoint[2 * points + q] * carrier[q];
    }
    strain[q] = sum;
  }
}

void convection_transpose_subtract(const Convection *convection, const double *velocity,
                                   const double *adjoint, double *load) {
  const int timer = profiler_enter(convection->space->mesh->profiler, "adjoint convection");
  const Mesh *mesh = convection->space->mesh;
  const Basis *basis = convection->basis;
  const int dimension = mesh->dimension, points = basis->point_count;
  const Sample *flow = &convection->flow, *other = &convection->other;
  double *nodal = convection->space->scratch, *strain = other->carrier;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    take_sample(convection, element, velocity, ALL_AXES, flow);
    take_sample(convection, element, adjoint, 0, other);
    for (int axis = 0; axis < dimension; axis++)
      exchange_slopes(basis, other->values, flow->carrier + axis * points,
                      flow->gradient + axis * points, strain + axis * points);
    for (int c = 0; c < dimension; c++) {
      metric_apply_column(&convection->metrics[element], c, -1, strain, convection->integrand);
      basis_evaluate_transpose(basis, ALL_AXES, convection->integrand,
                               flow->gradient + c * dimension * points,
                               nodal + c * mesh->element_size);
    }
    mesh_scatter_add(mesh, element, dimension, nodal, load);
  }
  profiler_leave(convection->space->mesh->profiler, timer);
}
