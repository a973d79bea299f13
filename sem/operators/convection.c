#include "sem/operators/convection.h"

#include "base/vector.h"
#include "sem/element/basis.h"

_Static_assert((3 * MAX_POINTS + 1) / 2 <= MAX_RULE_POINTS, "the finest rule must fit");

// An element's samples outgrow the fastest cache, so the pointwise work takes this many at a time.
enum { PART = 256 };

// The velocity and the scalars at an element's points.
typedef struct {
  int components;
  double *values;   // [component][point]
  double *gradient; // [component][axis][point], by the reference coordinates
  double *spare;    // [axis][point]
} Sample;

struct Convection {
  const Space *space;
  const Basis *basis;
  Metric *metrics;
  Sample flow, other;
  double *nodal, *other_nodal; // [component][element_size]
};

// An integral of a test function v against the flow, and maybe another field.
typedef struct {
  const char *name;
  unsigned other_axes, test_axes; // along which each is differentiated
  // Replaces the flow's values and gradient by the factors of v and of its gradient.
  void (*at_points)(const Metric *metric, Sample flow, Sample other);
} Form;

int convection_rule_size(int order, bool dealias) {
  return dealias ? (3 * (order + 1) + 1) / 2 : order + 1;
}

Convection *convection_create(Pool *pool, const Space *space, bool dealias) {
  const int dimension = space->mesh->dimension, order = space->mesh->order;
  const Rule lobatto = rule_lobatto(order + 1),
             gauss = rule_gauss(convection_rule_size(order, true));
  const Basis *basis = dealias ? basis_create(pool, dimension, &lobatto, &gauss) : space->nodal;
  Convection *convection = pool_take(pool, 1, sizeof *convection);
  if (!basis || !convection) return NULL;
  const size_t nodal = (size_t)space->components * space->mesh->element_size;
  *convection = (Convection){
      space, basis, .metrics = metric_create(pool, space->mesh, basis, METRIC_COFACTORS, NULL),
      .nodal = pool_doubles(pool, nodal), .other_nodal = pool_doubles(pool, nodal)};
  const size_t points = basis->point_count, all = space->components * points;
  for (int i = 0; i < 2; i++)
    *(i ? &convection->other : &convection->flow) =
        (Sample){space->components, pool_doubles(pool, all), pool_doubles(pool, dimension * all),
                 pool_doubles(pool, dimension * points)};
  return convection;
}

// Minus the field's weighted flux along each reference axis.
static const double *carrier_of(const Metric *metric, Sample field) {
  for (int axis = 0; axis < metric->dimension; axis++)
    metric_apply_row(metric, axis, -1, field.values, field.spare + axis * metric->stride);
  return field.spare;
}

// Replaces a field's values by carrier . grad field.
static void transport(const Metric *metric, const double *restrict carrier, Sample field) {
  const int dimension = metric->dimension, count = metric->point_count;
  const int y = metric->stride, z = 2 * y;
  for (int c = 0; c < field.components; c++) {
    const double *restrict slopes = field.gradient + c * dimension * metric->stride;
    double *restrict out = field.values + c * metric->stride;
#pragma omp simd
    for (int q = 0; q < count; q++) {
      out[q] = carrier[q] * slopes[q] + carrier[y + q] * slopes[y + q];
      if (dimension == 3) out[q] += carrier[z + q] * slopes[z + q];
    }
  }
}

// -v . (flow . grad flow)
static void convect(const Metric *metric, Sample flow, Sample other) {
  (void)other;
  transport(metric, carrier_of(metric, flow), flow);
}

// -v . (change . grad flow + flow . grad change)
static void convect_change(const Metric *metric, Sample flow, Sample change) {
  const double *by_flow = carrier_of(metric, flow), *by_change = carrier_of(metric, change);
  transport(metric, by_change, flow);
  transport(metric, by_flow, change);
  for (int at = 0; at < flow.components * metric->stride; at += metric->stride)
    vector_add(metric->point_count, 1, change.values + at, flow.values + at);
}

// For one axis: strain = adjoint . slopes, and each component's slope then gives way to its flux,
// adjoint * carrier.
static void exchange_slopes(const Metric *metric, const double *restrict adjoint,
                            const double *restrict carrier, double *restrict slopes,
                            double *restrict strain) {
  const int count = metric->point_count, points = metric->stride;
  const int stride = metric->dimension * points;
  const bool solid = metric->dimension == 3;
#pragma omp simd
  for (int q = 0; q < count; q++) {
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

// The same for a scalar, whose share is added to the strain.
static void exchange_scalar_slopes(int count, const double *restrict adjoint,
                                   const double *restrict carrier, double *restrict slopes,
                                   double *restrict strain) {
#pragma omp simd
  for (int q = 0; q < count; q++) {
    strain[q] += adjoint[q] * slopes[q];
    slopes[q] = adjoint[q] * carrier[q];
  }
}

// -adjoint . (v . grad flow + flow . grad v)
static void convect_adjoint(const Metric *metric, Sample flow, Sample adjoint) {
  const double *carrier = carrier_of(metric, flow);
  double *strain = adjoint.spare;
  for (int at = 0; at < metric->dimension * metric->stride; at += metric->stride) {
    exchange_slopes(metric, adjoint.values, carrier + at, flow.gradient + at, strain + at);
    for (int c = metric->dimension; c < flow.components; c++)
      exchange_scalar_slopes(metric->point_count, adjoint.values + c * metric->stride, carrier + at,
                             flow.gradient + c * metric->dimension * metric->stride + at,
                             strain + at);
  }
  for (int c = 0; c < metric->dimension; c++)
    metric_apply_column(metric, c, -1, strain, flow.values + c * metric->stride);
}

// Only the velocity carries, so a scalar has either its value or its gradient in a form.
static double *values_of(const Convection *convection, Sample sample, int component,
                         unsigned axes) {
  const bool wanted = component < convection->basis->dimension || !axes;
  return wanted ? sample.values + component * convection->basis->point_count : NULL;
}

static void take_sample(const Convection *convection, LocalIndex element, const double *field,
                        unsigned axes, Sample sample) {
  const Mesh *mesh = convection->space->mesh;
  const int slopes = mesh->dimension * convection->basis->point_count;
  mesh_gather(mesh, element, sample.components, field, convection->nodal);
  for (int c = 0; c < sample.components; c++)
    basis_evaluate(convection->basis, axes, convection->nodal + c * mesh->element_size,
                   values_of(convection, sample, c, axes), sample.gradient + c * slopes);
}

// The transpose of take_sample.
static void add_sample(const Convection *convection, LocalIndex element, Sample sample,
                       unsigned axes, double *load) {
  const Mesh *mesh = convection->space->mesh;
  const int slopes = mesh->dimension * convection->basis->point_count;
  for (int c = 0; c < sample.components; c++)
    basis_evaluate_transpose(convection->basis, axes, values_of(convection, sample, c, axes),
                             sample.gradient + c * slopes,
                             convection->nodal + c * mesh->element_size);
  mesh_scatter_add(mesh, element, sample.components, convection->nodal, load);
}

// Every part uses the same spare room, which so stays in the cache.
static Sample part_of(Sample sample, int first) {
  return (Sample){sample.components, sample.values + first, sample.gradient + first, sample.spare};
}

static void integrate(const Convection *convection, Form form, const double *values,
                      const double *other, double *load) {
  const Mesh *mesh = convection->space->mesh;
  const int timer = profiler_enter(mesh->profiler, form.name);
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    take_sample(convection, element, values, ALL_AXES, convection->flow);
    if (other) take_sample(convection, element, other, form.other_axes, convection->other);
    for (int first = 0; first < convection->basis->point_count; first += PART) {
      const Metric metric = metric_part(&convection->metrics[element], first, PART);
      form.at_points(&metric, part_of(convection->flow, first), part_of(convection->other, first));
    }
    add_sample(convection, element, convection->flow, form.test_axes, load);
  }
  profiler_leave(mesh->profiler, timer);
}

void convection_subtract(const Convection *convection, const double *values, double *load) {
  integrate(convection, (Form){"convection", 0, 0, convect}, values, NULL, load);
}

void convection_derivative_subtract(const Convection *convection, const double *values,
                                    const double *change, double *load) {
  const Form form = {"tangent convection", ALL_AXES, 0, convect_change};
  integrate(convection, form, values, change, load);
}

void convection_transpose_subtract(const Convection *convection, const double *values,
                                   const double *adjoint, double *load) {
  const Form form = {"adjoint convection", 0, ALL_AXES, convect_adjoint};
  integrate(convection, form, values, adjoint, load);
}

static size_t fluxes_before(const Convection *convection, LocalIndex element) {
  return (size_t)element * convection->basis->dimension * convection->basis->point_count;
}

size_t convection_flux_count(const Convection *convection) {
  return fluxes_before(convection, convection->space->mesh->element_count);
}

// As carrier_of gives them. They are made where they are first needed, and so used from the cache.
static const double *fluxes_of(const Convection *convection, const Carrier *carrier,
                               LocalIndex element) {
  double *fluxes = carrier->fluxes + fluxes_before(convection, element);
  if (carrier->has_fluxes) return fluxes;
  const Sample velocity = {convection->basis->dimension, convection->flow.values,
                           convection->flow.gradient, fluxes};
  take_sample(convection, element, carrier->velocity, 0, velocity);
  return carrier_of(&convection->metrics[element], velocity);
}

// The components do not meet, so they take turns in the same room.
void convection_carry_subtract(const Convection *convection, Carrier *carrier, const double *values,
                               double *load) {
  const Mesh *mesh = convection->space->mesh;
  const int components = convection->space->components;
  const Sample one = {1, convection->flow.values, convection->flow.gradient, NULL};
  const int timer = profiler_enter(mesh->profiler, "subcycled convection");
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const double *fluxes = fluxes_of(convection, carrier, element);
    mesh_gather(mesh, element, components, values, convection->nodal);
    for (int c = 0; c < components; c++) {
      double *nodal = convection->nodal + c * mesh->element_size;
      basis_evaluate(convection->basis, ALL_AXES, nodal, NULL, one.gradient);
      transport(&convection->metrics[element], fluxes, one);
      basis_apply_transpose(convection->basis, one.values, nodal);
    }
    mesh_scatter_add(mesh, element, components, convection->nodal, load);
  }
  carrier->has_fluxes = true;
  profiler_leave(mesh->profiler, timer);
}

// Replaces one component's nodal values by the derivative by them, and adds its share to the
// strain.
static void carry_back(const Convection *convection, const double *fluxes, const double *adjoint,
                       double *nodal, double *strain) {
  const Basis *basis = convection->basis;
  const int points = basis->point_count;
  const Sample one = convection->flow;
  basis_apply(basis, adjoint, one.values);
  basis_evaluate(basis, ALL_AXES, nodal, NULL, one.gradient);
  for (int at = 0; at < basis->dimension * points; at += points)
    exchange_scalar_slopes(points, one.values, fluxes + at, one.gradient + at, strain + at);
  basis_evaluate_transpose(basis, ALL_AXES, NULL, one.gradient, nodal);
}

void convection_carry_transpose_subtract(const Convection *convection, Carrier *carrier,
                                         const double *values, const double *adjoint,
                                         double *by_values, double *by_velocity) {
  const Mesh *mesh = convection->space->mesh;
  const int components = convection->space->components, points = convection->basis->point_count;
  const Sample velocity = {mesh->dimension, convection->flow.values, convection->flow.gradient,
                           NULL};
  double *strain = convection->flow.spare;
  const int timer = profiler_enter(mesh->profiler, "adjoint subcycled convection");
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const double *fluxes = fluxes_of(convection, carrier, element);
    mesh_gather(mesh, element, components, values, convection->nodal);
    mesh_gather(mesh, element, components, adjoint, convection->other_nodal);
    vector_zero((size_t)mesh->dimension * points, strain);
    for (int at = 0; at < components * mesh->element_size; at += mesh->element_size)
      carry_back(convection, fluxes, convection->other_nodal + at, convection->nodal + at, strain);
    mesh_scatter_add(mesh, element, components, convection->nodal, by_values);
    for (int c = 0; c < mesh->dimension; c++)
      metric_apply_column(&convection->metrics[element], c, -1, strain,
                          velocity.values + c * points);
    add_sample(convection, element, velocity, 0, by_velocity);
  }
  carrier->has_fluxes = true;
  profiler_leave(mesh->profiler, timer);
}
