#include "sem/operators/convection.h"

#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/element/nested_basis.h"
#include "sem/element/sample.h"
#include "sem/operators/convection_forms.h"
#include "sem/space/nodal_slopes.h"

_Static_assert((3 * MAX_POINTS + 1) / 2 <= MAX_RULE_POINTS, "the finest rule must fit");

// The points of so many rows are held at a time, and stay in the fastest cache.
enum { ROWS = 4 };

enum { VALUES = SAMPLE_VALUES, SLOPES = SAMPLE_SLOPES };

enum { FLOW, OTHER, CARRIER, POSITIONS, OPERANDS };

typedef struct {
  const AxisBasis *plain, *weighted;
} AxisRule;

struct Convection {
  const Space *space;
  AxisRule curved, straight; // along an axis on which the metric varies, and on which it does not
  AxisRule across;           // along x and y, which have one rule for all elements
  const NestedBasis *nested, *weighted_nested; // the curved rule; NULL without dealiasing
  Metric *metrics;
  Lanes *rooms[OPERANDS]; // for their samples
};

// A field in an integral, and the load that then leaves through its room. Either may be absent.
typedef struct {
  const double *field;
  unsigned sampled;
  double *load;
  unsigned tested;
} Operand;

// The quadrature's weights come with the test function, or in a transpose with the adjoint.
typedef struct {
  ConvectionForm *form;
  Operand operands[OPERANDS];
  bool transposed;
  const ShapeLoad *shape; // takes what leaves through the positions' room; or NULL
} Integral;

int convection_rule_size(int order, bool dealias) {
  return dealias ? nested_point_count(order + 1) : order + 1;
}

static AxisRule axis_rule_create(Pool *pool, const Rule *nodes, const Rule *points) {
  return (AxisRule){axis_basis_create(pool, nodes, points, false),
                    axis_basis_create(pool, nodes, points, true)};
}

// Along a straight axis the integrand has degree 3 N, and a point or so fewer are already exact.
Convection *convection_create(Pool *pool, const Space *space, bool dealias) {
  const Mesh *mesh = space->mesh;
  const Rule lobatto = rule_lobatto(mesh->order + 1);
  const Rule straight = dealias ? rule_gauss(3 * mesh->order / 2 + 1) : lobatto;
  const Rule curved = dealias ? rule_gauss(convection_rule_size(mesh->order, true)) : lobatto;
  const Rule *across = mesh->element_positions ? &curved : &straight;
  const Basis *basis =
      dealias ? basis_create(pool, mesh->dimension, &lobatto, across) : space->nodal;
  Convection *self = pool_take(pool, 1, sizeof *self);
  if (!basis || !self) return NULL;
  *self = (Convection){.space = space,
                       .curved = axis_rule_create(pool, &lobatto, &curved),
                       .straight = axis_rule_create(pool, &lobatto, &straight),
                       .nested = dealias ? nested_basis_create(pool, lobatto.count, false) : NULL,
                       .weighted_nested =
                           dealias ? nested_basis_create(pool, lobatto.count, true) : NULL,
                       .metrics = metric_create(pool, mesh, basis, METRIC_COFACTORS)};
  if (!self->curved.plain) return NULL;
  self->across = mesh->element_positions ? self->curved : self->straight;
  const size_t size = sample_size(self->curved.plain, mesh->dimension, space->components, ROWS);
  for (int i = 0; i < OPERANDS; i++) self->rooms[i] = pool_take(pool, size, sizeof(Lanes));
  return self;
}

// An integral's samples on their way to the points, and on their way back.
typedef struct {
  Sample in[OPERANDS], out[OPERANDS];
  const NestedBasis *nested[OPERANDS]; // along x and y, and for the positions along z too; or NULL
  AxisPass *there, *back;              // along x and y
} Samples;

// Only a transpose has a derivative by the shape, and there the other field has the weights.
static void nest(const Convection *self, Samples *samples) {
  for (int i = 0; i < OPERANDS; i++) {
    samples->nested[i] = i == OTHER ? self->weighted_nested : self->nested;
    samples->in[i].basis = samples->out[i].basis = &samples->nested[i]->axis;
  }
  samples->out[POSITIONS].along_z = &self->nested->axis;
  samples->there = nested_evaluate;
  samples->back = nested_transpose;
}

// A derivative by the shape is that of elements which bend, whatever they are now.
static Samples samples_of(const Convection *self, const Integral *integral, const Metric *metric) {
  const int dimension = self->space->mesh->dimension;
  const AxisRule across = integral->shape ? self->curved : self->across;
  const AxisRule along_z = integral->shape || metric->strides[2] ? self->curved : self->straight;
  Samples samples;
  for (int i = 0; i < OPERANDS; i++) {
    Sample sample =
        sample_place(across.plain, dimension, i >= CARRIER ? dimension : self->space->components,
                     ROWS, self->rooms[i]);
    sample.along_z = along_z.plain;
    sample.ahead = batch_read_ahead(self->space->batches);
    samples.in[i] = samples.out[i] = sample;
    samples.in[i].wanted = integral->operands[i].sampled;
    samples.out[i].wanted = integral->operands[i].tested;
    samples.nested[i] = NULL;
  }
  Sample *weighted = integral->transposed ? &samples.in[OTHER] : &samples.out[FLOW];
  weighted->basis = across.weighted;
  weighted->along_z = along_z.weighted;
  samples.there = axis_evaluate;
  samples.back = axis_evaluate_transpose;
  if (integral->shape && self->nested) nest(self, &samples);
  return samples;
}

static RowSample row_of(const Sample *sample, int row) {
  const int at = row * sample->nodal.components * sample->basis->points;
  return (RowSample){sample->values + at,
                     {sample->slopes[0] + at, sample->slopes[1] + at, sample->slopes[2] + at}};
}

// Goes through the rows of the plane that `row` names.
static void integrate_plane(const Samples *samples, ConvectionForm *form, PointRow *row) {
  const Sample *in = samples->in, *out = samples->out;
  for (int i = 0; i < OPERANDS; i++)
    if (in[i].wanted) sample_rows(&in[i], samples->there, row->plane);
  for (int first = 0; first < row->points; first += ROWS) {
    const int rows = first + ROWS < row->points ? ROWS : row->points - first;
    for (int i = 0; i < OPERANDS; i++)
      if (in[i].wanted) sample_points(&in[i], samples->there, first, rows);
    for (int j = 0; j < rows; j++) {
      row->index = first + j;
      row->flow = row_of(&in[FLOW], j);
      row->other = row_of(&in[OTHER], j);
      row->carrier = row_of(&in[CARRIER], j);
      if (out[POSITIONS].wanted) row->positions = row_of(&out[POSITIONS], j);
      form(row);
    }
    for (int i = 0; i < OPERANDS; i++)
      if (out[i].wanted) sample_points(&out[i], samples->back, first, rows);
  }
  for (int i = 0; i < OPERANDS; i++)
    if (out[i].wanted) sample_rows(&out[i], samples->back, row->plane);
}

static LaneField positions_of(const Convection *self) {
  const int dimension = self->space->mesh->dimension;
  return sample_place(self->curved.plain, dimension, dimension, ROWS, self->rooms[POSITIONS]).nodal;
}

// An element's sums lie as those do, with the gaps between their planes.
static int shape_sums(const Convection *self) {
  return nodal_plane_count(self->space->mesh) * (int)positions_of(self).plane;
}

static void integrate_batch(const Convection *self, const Integral *integral, LocalIndex batch) {
  const Space *space = self->space;
  const Operand *operands = integral->operands;
  const Samples samples = samples_of(self, integral, &self->metrics[batch]);
  const int planes = nodal_plane_count(space->mesh);
  PointRow row = {space->components, samples.in->basis->points, .metric = &self->metrics[batch]};
  metric_expect(self->metrics, space->batches, batch);
  for (int i = 0; i < OPERANDS; i++) {
    if (!operands[i].field) continue;
    const int components = samples.in[i].nodal.components;
    batch_expect_nodes(space->batches, batch, components, operands[i].field);
    if (operands[i].load) batch_expect_nodes(space->batches, batch, components, operands[i].load);
    batch_gather(space->batches, batch, operands[i].field, samples.in[i].nodal);
    if (samples.nested[i]) nested_from_nodes(samples.nested[i], planes, samples.in[i].nodal);
    sample_planes(&samples.in[i], axis_evaluate);
  }
  if (integral->shape)
    batch_expect_elements(space->batches, batch, shape_sums(self), integral->shape->convected);
  for (; row.plane < sample_plane_count(samples.in); row.plane++)
    integrate_plane(&samples, integral->form, &row);
  for (int i = 0; i < OPERANDS; i++) {
    if (!operands[i].load) continue;
    sample_planes(&samples.out[i], axis_evaluate_transpose);
    if (samples.nested[i]) nested_to_nodes(samples.nested[i], planes, samples.out[i].nodal);
    batch_scatter_add(space->batches, batch, -1, samples.out[i].nodal, operands[i].load);
  }
  if (!integral->shape) return;
  sample_planes(&samples.out[POSITIONS], samples.back);
  batch_add(space->mesh, batch, shape_sums(self), -1, samples.out[POSITIONS].nodal.values,
            integral->shape->convected);
}

static void integrate(const Convection *self, const char *name, Integral integral) {
  const Mesh *mesh = self->space->mesh;
  const int timer = profiler_enter(mesh->profiler, name);
  for (LocalIndex batch = 0; batch < batch_count(mesh); batch++)
    integrate_batch(self, &integral, batch);
  profiler_leave(mesh->profiler, timer);
}

void convection_subtract(const Convection *convection, const double *values, double *load) {
  const Operand flow = {values, VALUES | SLOPES, load, VALUES};
  integrate(convection, "convection", (Integral){convection_form, {flow}, false, NULL});
}

void convection_derivative_subtract(const Convection *convection, const double *values,
                                    const double *change, double *load) {
  const Operand flow = {values, VALUES | SLOPES, load, VALUES};
  const Operand other = {change, VALUES | SLOPES, NULL, 0};
  integrate(convection, "tangent convection",
            (Integral){convection_form_tangent, {flow, other}, false, NULL});
}

static Operand positions_for(const ShapeLoad *shape) {
  return (Operand){.tested = shape ? SLOPES : 0};
}

void convection_transpose_subtract(const Convection *convection, const double *values,
                                   const double *adjoint, double *load, const ShapeLoad *shape) {
  const Operand flow = {values, VALUES | SLOPES, load, VALUES | SLOPES};
  const Operand other = {adjoint, VALUES, NULL, 0};
  integrate(convection, "adjoint convection",
            (Integral){convection_form_transpose,
                       {flow, other, [POSITIONS] = positions_for(shape)},
                       true,
                       shape});
}

static Integral carrying(const double *carrier, const double *values, double *load) {
  const Operand flow = {values, SLOPES, load, VALUES}, velocity = {carrier, VALUES, NULL, 0};
  return (Integral){convection_form_carry, {[FLOW] = flow, [CARRIER] = velocity}, false, NULL};
}

void convection_carry_subtract(const Convection *convection, const double *carrier,
                               const double *values, double *load) {
  integrate(convection, "subcycled convection", carrying(carrier, values, load));
}

void convection_carry_subtract_batch(const Convection *convection, LocalIndex batch,
                                     const double *carrier, const double *values, double *load) {
  const Integral integral = carrying(carrier, values, load);
  integrate_batch(convection, &integral, batch);
}

void convection_carry_transpose_subtract(const Convection *convection, const double *carrier,
                                         const double *values, const double *adjoint,
                                         double *by_values, double *by_velocity,
                                         const ShapeLoad *shape) {
  const Operand flow = {values, SLOPES, by_values, SLOPES}, other = {adjoint, VALUES, NULL, 0};
  const Operand velocity = {carrier, VALUES, by_velocity, VALUES};
  integrate(convection, "adjoint subcycled convection",
            (Integral){convection_form_carry_transpose,
                       {flow, other, velocity, positions_for(shape)},
                       true,
                       shape});
}

size_t convection_shape_size(const Convection *convection) {
  return (size_t)convection->space->mesh->element_count * shape_sums(convection);
}

void convection_settle_shape(const Convection *convection, const ShapeLoad *shape) {
  const Mesh *mesh = convection->space->mesh;
  const LaneField sums = positions_of(convection);
  for (LocalIndex batch = 0; batch < batch_count(mesh); batch++) {
    batch_read(mesh, batch, shape_sums(convection), shape->convected, sums.values);
    if (convection->nested) nested_to_nodes(convection->nested, nodal_plane_count(mesh), sums);
    if (convection->nested && mesh->dimension == 3) nested_to_planes(convection->nested, sums);
    shape_load_add_batch(shape, batch, 1, sums);
  }
  vector_zero(convection_shape_size(convection), shape->convected);
}
