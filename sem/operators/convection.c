#include "sem/operators/convection.h"

#include "sem/element/basis.h"
#include "sem/element/sample.h"
#include "sem/operators/convection_forms.h"

_Static_assert((3 * MAX_POINTS + 1) / 2 <= MAX_RULE_POINTS, "the finest rule must fit");

// The points of so many rows are held at a time, and stay in the fastest cache.
enum { ROWS = 2 };

enum { VALUES = SAMPLE_VALUES, SLOPES = SAMPLE_SLOPES };

struct Convection {
  const Space *space;
  const AxisBasis *plain, *weighted;
  Metric *metrics;
  Lanes *rooms[2]; // for the samples of the flow and of another field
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
  Operand flow, other;
  bool transposed;
} Integral;

int convection_rule_size(int order, bool dealias) {
  return dealias ? (3 * (order + 1) + 1) / 2 : order + 1;
}

// On straight elements the integrand has degree 3 N, and a point or so fewer are already exact.
static Rule dealiasing_rule(const Mesh *mesh) {
  return rule_gauss(mesh->element_positions ? convection_rule_size(mesh->order, true)
                                            : 3 * mesh->order / 2 + 1);
}

Convection *convection_create(Pool *pool, const Space *space, bool dealias) {
  const int dimension = space->mesh->dimension, order = space->mesh->order;
  const Rule lobatto = rule_lobatto(order + 1);
  const Rule rule = dealias ? dealiasing_rule(space->mesh) : lobatto;
  const Basis *basis = dealias ? basis_create(pool, dimension, &lobatto, &rule) : space->nodal;
  Convection *self = pool_take(pool, 1, sizeof *self);
  if (!basis || !self) return NULL;
  *self = (Convection){.space = space,
                       .plain = axis_basis_create(pool, &lobatto, &rule, false),
                       .weighted = axis_basis_create(pool, &lobatto, &rule, true),
                       .metrics = metric_create(pool, space->mesh, basis, METRIC_COFACTORS)};
  if (!self->plain) return NULL;
  const size_t size = sample_size(self->plain, dimension, space->components, ROWS);
  for (int i = 0; i < 2; i++) self->rooms[i] = pool_take(pool, size, sizeof(Lanes));
  return self;
}

// An integral's samples on their way to the points, and on their way back.
typedef struct {
  Sample in[2], out[2]; // the flow's and the other's
} Samples;

static Samples samples_of(const Convection *self, const Integral *integral, int components) {
  Samples samples;
  for (int i = 0; i < 2; i++) {
    const Operand *operand = i ? &integral->other : &integral->flow;
    samples.in[i] = samples.out[i] =
        sample_place(self->plain, self->space->mesh->dimension, components, ROWS, self->rooms[i]);
    samples.in[i].wanted = operand->sampled;
    samples.out[i].wanted = operand->tested;
  }
  (integral->transposed ? &samples.in[1] : &samples.out[0])->basis = self->weighted;
  return samples;
}

static RowSample row_of(const Sample *sample, int row) {
  const int at = row * sample->nodal.components * sample->basis->points;
  return (RowSample){sample->values + at,
                     {sample->slopes[0] + at, sample->slopes[1] + at, sample->slopes[2] + at}};
}

// Goes through the rows of the plane that `row` names, and moves its fluxes on.
static void integrate_plane(const Samples *samples, ConvectionForm *form, PointRow *row) {
  const Sample *in = samples->in, *out = samples->out;
  for (int i = 0; i < 2; i++)
    if (in[i].wanted) sample_rows(&in[i], axis_evaluate, row->plane);
  for (int first = 0; first < row->points; first += ROWS) {
    const int rows = first + ROWS < row->points ? ROWS : row->points - first;
    for (int i = 0; i < 2; i++)
      if (in[i].wanted) sample_points(&in[i], axis_evaluate, first, rows);
    for (int j = 0; j < rows; j++) {
      row->index = first + j;
      row->flow = row_of(&in[0], j);
      row->other = row_of(&in[1], j);
      form(row);
      if (row->fluxes) row->fluxes += row->dimension * row->points;
    }
    for (int i = 0; i < 2; i++)
      if (out[i].wanted) sample_points(&out[i], axis_evaluate_transpose, first, rows);
  }
  for (int i = 0; i < 2; i++)
    if (out[i].wanted) sample_rows(&out[i], axis_evaluate_transpose, row->plane);
}

static void integrate_batch(const Convection *self, const Integral *integral, int components,
                            LocalIndex batch, Lanes *fluxes) {
  const Space *space = self->space;
  const Operand operands[2] = {integral->flow, integral->other};
  Samples samples = samples_of(self, integral, components);
  for (int i = 0; i < 2 && operands[i].field; i++) {
    batch_gather(space->batches, batch, operands[i].field, samples.in[i].nodal);
    sample_planes(&samples.in[i], axis_evaluate);
  }
  PointRow row = {.dimension = space->mesh->dimension,
                  .components = components,
                  .points = self->plain->points,
                  .metric = &self->metrics[batch],
                  .fluxes = fluxes};
  for (; row.plane < sample_plane_count(samples.in); row.plane++)
    integrate_plane(&samples, integral->form, &row);
  for (int i = 0; i < 2 && operands[i].load; i++) {
    sample_planes(&samples.out[i], axis_evaluate_transpose);
    if (i == 1) samples.out[i].nodal.components = row.dimension; // a carrier has no scalars
    batch_scatter_add(space->batches, batch, -1, samples.out[i].nodal, operands[i].load);
  }
}

static size_t fluxes_before(const Convection *self, LocalIndex batch) {
  const size_t dimension = self->space->mesh->dimension, q = self->plain->points;
  return (size_t)batch * LANES * dimension * (dimension == 3 ? q : 1) * q * q;
}

size_t convection_flux_count(const Convection *convection) {
  return fluxes_before(convection, batch_count(convection->space->mesh));
}

// They are made where they are first needed, and so used from the cache.
static Lanes *fluxes_of(const Convection *self, const Carrier *carrier, LocalIndex batch) {
  Lanes *fluxes = (Lanes *)(carrier->fluxes + fluxes_before(self, batch));
  const Integral storing = {convection_form_fluxes, .flow = {carrier->velocity, VALUES, NULL, 0}};
  if (!carrier->has_fluxes)
    integrate_batch(self, &storing, self->space->mesh->dimension, batch, fluxes);
  return fluxes;
}

static void integrate(const Convection *self, const char *name, Integral integral,
                      Carrier *carrier) {
  const Mesh *mesh = self->space->mesh;
  const int timer = profiler_enter(mesh->profiler, name);
  for (LocalIndex batch = 0; batch < batch_count(mesh); batch++)
    integrate_batch(self, &integral, self->space->components, batch,
                    carrier ? fluxes_of(self, carrier, batch) : NULL);
  if (carrier) carrier->has_fluxes = true;
  profiler_leave(mesh->profiler, timer);
}

void convection_subtract(const Convection *convection, const double *values, double *load) {
  const Integral integral = {convection_form, .flow = {values, VALUES | SLOPES, load, VALUES}};
  integrate(convection, "convection", integral, NULL);
}

void convection_derivative_subtract(const Convection *convection, const double *values,
                                    const double *change, double *load) {
  const Integral integral = {convection_form_tangent,
                             .flow = {values, VALUES | SLOPES, load, VALUES},
                             .other = {change, VALUES | SLOPES, NULL, 0}};
  integrate(convection, "tangent convection", integral, NULL);
}

void convection_transpose_subtract(const Convection *convection, const double *values,
                                   const double *adjoint, double *load) {
  const Integral integral = {convection_form_transpose,
                             .flow = {values, VALUES | SLOPES, load, VALUES | SLOPES},
                             .other = {adjoint, VALUES, NULL, 0}, .transposed = true};
  integrate(convection, "adjoint convection", integral, NULL);
}

void convection_carry_subtract(const Convection *convection, Carrier *carrier, const double *values,
                               double *load) {
  const Integral integral = {convection_form_carry, .flow = {values, SLOPES, load, VALUES}};
  integrate(convection, "subcycled convection", integral, carrier);
}

void convection_carry_transpose_subtract(const Convection *convection, Carrier *carrier,
                                         const double *values, const double *adjoint,
                                         double *by_values, double *by_velocity) {
  const Integral integral = {convection_form_carry_transpose,
                             .flow = {values, SLOPES, by_values, SLOPES},
                             .other = {adjoint, VALUES, by_velocity, VALUES}, .transposed = true};
  integrate(convection, "adjoint subcycled convection", integral, carrier);
}
