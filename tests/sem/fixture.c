#include "sem/fixture.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"

static bool bend(void *context, double time, size_t count, const double *positions, double *values,
                 Error *error) {
  (void)time;
  (void)error;
  const Fixture *fixture = context;
  const Box *box = &fixture->box;
  const int bent = fixture->shape.extruded ? 2 : box->dimension;
  for (size_t i = 0; i < count; i++) {
    double wave = fixture->shape.bend;
    for (int axis = 0; axis < bent; axis++)
      wave *= sin(M_PI * positions[axis * count + i] / box->edges[axis][box->elements[axis]]);
    for (int axis = 0; axis < box->dimension; axis++)
      values[axis * count + i] = positions[axis * count + i] +
                                 (axis < bent) * wave * box->edges[axis][box->elements[axis]];
  }
  return true;
}

static void describe_box(Fixture *fixture) {
  const Shape *shape = &fixture->shape;
  fixture->box = (Box){.dimension = shape->dimension, .elements = {1, 1, 1}};
  for (int axis = 0; axis < shape->dimension; axis++) {
    const int count = fixture->box.elements[axis] = shape->elements[axis];
    double *edges = pool_doubles(&fixture->pool, count + 1);
    for (int i = 0; i <= count; i++) edges[i] = shape->edges ? shape->edges[i] : (double)i / count;
    fixture->box.edges[axis] = edges;
    fixture->box.periodic[axis] = shape->ends[axis][0] == BOUNDARY_PERIODIC;
    for (int end = 0; end < 2; end++)
      fixture->boundaries[2 * axis + end].kind = shape->ends[axis][end];
  }
}

static void fill(const Fixture *fixture, int seed, double *field) {
  const Mesh *mesh = fixture->mesh;
  for (size_t i = 0; i < fixture->space->field_size; i++) {
    const size_t component = i / mesh->node_count;
    field[i] = sin(seed + 7.0 * (double)component +
                   (1.7 + 0.1 * seed) * pow((double)mesh->node_ids[i % mesh->node_count], 1.3));
  }
  boundary_mask(fixture->boundary, field);
}

bool fixture_open(Fixture *fixture, MPI_Comm comm, Shape shape, Error *error) {
  *fixture = (Fixture){.shape = shape};
  describe_box(fixture);
  const bool active = parallel_rank(comm) < box_usable_ranks(&fixture->box, parallel_size(comm));
  MPI_Comm_split(comm, active ? 0 : MPI_UNDEFINED, 0, &fixture->comm);
  if (!active) return true;
  Problem problem = {
      {"velocity", shape.dimension, {1, 1}, .boundaries = fixture->boundaries, 1e-13},
      .boundary_count = 2 * shape.dimension,
      .pressure_tolerance = 1e-14,
      .dealias = true};
  if (!shape.solver) shape.solver = shape.bend != 0 ? &ITERATIVE_SOLVER : &DIRECT_SOLVER;
  if (shape.pressure_tolerance > 0) problem.pressure_tolerance = shape.pressure_tolerance;
  fixture->flow = pool_take(&fixture->pool, 1, sizeof *fixture->flow);
  const VectorFunction map = {.evaluate = bend, .context = fixture};
  if (!mesh_create_box(fixture->comm, &fixture->box, shape.order, &fixture->mesh, error) ||
      (shape.bend != 0 && !mesh_move(fixture->mesh, &map, error)) ||
      !space_create(fixture->mesh, &fixture->space, error) ||
      !operators_create(fixture->space, &problem, shape.solver, &fixture->operators, error) ||
      !flow_init(fixture->flow, &fixture->pool, fixture->operators,
                 &(Stepping){.order = 1, .dt = 1}, error))
    return false;
  fixture->boundary = fixture->operators->fields[FIELD_VELOCITY].boundary;
  for (int i = 0; i < FIXTURE_FIELDS; i++) {
    fixture->fields[i] = pool_doubles(&fixture->pool, fixture->space->field_size);
    fill(fixture, i, fixture->fields[i]);
  }
  return true;
}

void fixture_close(Fixture *fixture) {
  operators_destroy(&fixture->operators);
  space_destroy(&fixture->space);
  mesh_destroy(&fixture->mesh);
  pool_free(&fixture->pool);
  if (fixture->comm != MPI_COMM_NULL) MPI_Comm_free(&fixture->comm);
}

bool fixture_has_timer(const Fixture *fixture, const char *name) {
  const Profiler *profiler = fixture->mesh->profiler;
  for (int i = 0; i < profiler->timer_count; i++)
    if (strcmp(profiler->timers[i].name, name) == 0) return true;
  return false;
}

void fixture_try(Shape shape, void (*check)(const Fixture *fixture)) {
  Fixture fixture;
  Error error;
  assert_succeeds(fixture_open(&fixture, MPI_COMM_WORLD, shape, &error), &error);
  if (fixture.flow) check(&fixture);
  fixture_close(&fixture);
}
