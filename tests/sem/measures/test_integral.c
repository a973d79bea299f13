// Integrals of single columns, for which an integral takes the least that it can: over the volume
// and over each side, on a box, an extruded mesh and a curved one.
#include "base/vector.h"
#include "sem/fixture.h"
#include "sem/measures/integral.h"

enum { VOLUME = -1, NONE = -1, SIDES = 6 };

// A column of the fields, times one of the geometry. Either may be NONE, which stands for one.
typedef struct {
  int field, geometry;
} Product;

static double entry(PointColumns at, int column, size_t i) {
  return column == NONE ? 1 : at.columns[column][i];
}

static void evaluate(void *context, PointColumns at, double *values) {
  const Product *self = context;
  for (size_t i = 0; i < at.count; i++)
    values[i] = entry(at, self->field, i) * entry(at, self->geometry, i);
}

static void transpose(void *context, PointColumns at, const double *weights, double *const *by) {
  const Product *self = context;
  for (size_t i = 0; i < at.count; i++)
    by[self->field][i] += weights[i] * entry(at, self->geometry, i);
}

// The integral is linear in the field, so the field's product with the derivative is the integral.
static double integrate(const Fixture *fixture, int side, Product product, const double *field) {
  const Space *space = fixture->space;
  Pool pool = {0};
  bool reads[COLUMN_FIELDS + 4 * 3] = {0}, sides[SIDES] = {0};
  if (product.field != NONE) reads[product.field] = true;
  if (product.geometry != NONE) reads[product.geometry] = true;
  if (side != VOLUME) sides[side] = true;
  Integral *integral =
      integral_create(&pool, space, side == VOLUME ? NULL : sides,
                      (PointFunction){reads, evaluate, transpose, .context = &product});
  const IntegralInput input = {.values = field};
  const double value = integral_evaluate(integral, input).value;
  if (product.field != NONE) {
    double *load = pool_doubles(&pool, space->field_size);
    Error error;
    assert_true(
        integral_differentiate(integral, input, -2, (IntegralBars){.values = load}, &error));
    assert_near(vector_dot(space->field_size, load, field), -2 * value, 1e-12);
  }
  pool_free(&pool);
  return mesh_sum(space->mesh, value);
}

// The gradient of the positions is the identity. A moment tells the points of a side apart.
static void check_positions(const Fixture *fixture) {
  const int dimension = fixture->mesh->dimension;
  const double *positions = fixture->mesh->positions;
  for (int side = VOLUME; side < 2 * dimension; side++)
    for (int c = 0; c < dimension; c++) {
      const int moment = COLUMN_POSITION + c;
      const double mean = c == side / 2 && side != VOLUME ? side % 2 : 0.5;
      const double found = integrate(fixture, side, (Product){NONE, moment}, positions);
      assert_near(found, mean, 1e-4);
      assert_near(integrate(fixture, side, (Product){column_of_value(c), NONE}, positions), found,
                  1e-12);
      for (int k = 0; k < dimension; k++)
        assert_near(integrate(fixture, side, (Product){column_of_slope(c, k), moment}, positions),
                    c == k ? found : 0, 1e-12);
    }
}

// On a box the quadrature keeps the divergence theorem, for any field.
static void check_divergence_theorem(const Fixture *fixture) {
  const int dimension = fixture->mesh->dimension;
  const double *field = fixture->fields[0];
  for (int k = 0; k < dimension; k++) {
    const int c = (k + 1) % dimension;
    double outward = 0;
    for (int side = 0; side < 2 * dimension; side++)
      outward += integrate(fixture, side, (Product){column_of_value(c), COLUMN_NORMAL + k}, field);
    assert_true(outward * outward > 1e-10);
    assert_near(integrate(fixture, VOLUME, (Product){column_of_slope(c, k), NONE}, field), outward,
                1e-12);
  }
}

static const double EDGES[] = {0, 0.2, 0.5, 1};

static void slopes_of_the_positions(void **state) {
  (void)state;
  for (int bent = 0; bent < 2; bent++) {
    fixture_try((Shape){2, {3, 3, 1}, .order = 5, .edges = EDGES, .bend = 0.03 * bent},
                check_positions);
    fixture_try((Shape){3, {3, 3, 3}, .order = 4, .edges = EDGES, .bend = 0.03 * bent},
                check_positions);
  }
  fixture_try((Shape){3, {3, 3, 3}, .order = 4, .extruded = true, .edges = EDGES, .bend = 0.03},
              check_positions);
}

static void slopes_of_a_rough_field(void **state) {
  (void)state;
  for (int dimension = 2; dimension <= 3; dimension++) {
    Shape shape = {dimension, {3, 3, dimension == 3 ? 3 : 1}, .order = 4, .edges = EDGES};
    for (int axis = 0; axis < dimension; axis++) shape.ends[axis][1] = BOUNDARY_OUTFLOW;
    fixture_try(shape, check_divergence_theorem);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(slopes_of_the_positions),
                                     cmocka_unit_test(slopes_of_a_rough_field)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
