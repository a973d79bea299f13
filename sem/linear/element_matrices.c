#include "sem/linear/element_matrices.h"

#include "base/vector.h"
#include "sem/linear/jacobian.h"
#include "sem/mesh/turns.h"

// The elements, apart, as a flow of their own on this rank alone.
typedef struct {
  Pool pool;
  Mesh mesh;
  Space *space;
  Operators *operators;
  Flow flow;
  FlowState base;
  double *unit, *load, *pressure;
} Pieces;

static bool prepare_nothing(Solver *solver, Error *error) {
  (void)solver, (void)error;
  return true;
}

static const SolverMethods NO_SOLVER = {"none", sizeof(Solver), true, .prepare = prepare_nothing};

// From [component][element_size] into an element's place in a field of the pieces.
static void place(const Mesh *mesh, LocalIndex element, int components, const double *values,
                  double *field) {
  for (int c = 0; c < components; c++)
    vector_copy(mesh->element_size, values + c * mesh->element_size,
                field + (size_t)c * mesh->node_count + (size_t)element * mesh->element_size);
}

// Sources see a periodic node where the whole mesh has it, unless the element's copy is turned.
static bool take_apart(Pieces *self, const Mesh *whole, LocalIndex first, LocalIndex count,
                       Error *error) {
  Pool *pool = &self->pool;
  const int size = whole->element_size, dimension = whole->dimension;
  const LocalIndex nodes = count * size;
  Mesh *mesh = &self->mesh;
  *mesh = (Mesh){.comm = MPI_COMM_SELF,
                 .dimension = dimension,
                 .order = whole->order,
                 .element_size = size,
                 .side_size = whole->side_size,
                 .element_count = count,
                 .total_elements = count,
                 .element_ids = whole->element_ids + first,
                 .element_nodes = pool_take(pool, nodes, sizeof(LocalIndex)),
                 .node_count = nodes,
                 .node_ids = pool_take(pool, nodes, sizeof(GlobalIndex)),
                 .positions = pool_doubles(pool, (size_t)dimension * nodes),
                 .element_positions = pool_doubles(pool, (size_t)dimension * nodes)};
  double *at_nodes = pool_doubles(pool, (size_t)dimension * size);
  if (!pool_check(pool, error)) return false;
  vector_copy(MAX_POINTS, whole->lobatto, mesh->lobatto);
  for (LocalIndex node = 0; node < nodes; node++)
    mesh->node_ids[node] = mesh->element_nodes[node] = node;
  for (LocalIndex element = 0; element < count; element++) {
    double *own = mesh->element_positions + (size_t)element * dimension * size;
    mesh_element_positions(whole, first + element, own);
    mesh_gather(whole, first + element, dimension, whole->positions, at_nodes);
    place(mesh, element, dimension, turns_reach(whole, first + element) ? own : at_nodes,
          mesh->positions);
  }
  return space_create(mesh, &self->space, error);
}

// Only what the Jacobian depends on is kept, with the materials as they now are.
static bool pose(Pieces *self, const Flow *flow, Error *error) {
  Problem problem = flow->operators->problem;
  FieldProblem *fields = pool_take(&self->pool, problem_field_count(&problem), sizeof *fields);
  if (!fields) return pool_check(&self->pool, error);
  for (int i = 0; i < problem_field_count(&problem); i++) {
    const FieldProblem *given = problem_field(&problem, i);
    fields[i] = (FieldProblem){given->name, given->components, flow->data->fields[i].material,
                               .reaction = given->reaction};
  }
  problem.velocity = fields[FIELD_VELOCITY];
  problem.scalars = fields + 1;
  problem.boundary_count = 0;
  problem.flow_rate = (FlowRate){0};
  return operators_create(self->space, &problem, &NO_SOLVER, &self->operators, error) &&
         flow_init(&self->flow, &self->pool, self->operators, &flow->stepping, error);
}

static bool take_base(Pieces *self, const Flow *flow, const FlowState *base, LocalIndex first,
                      Error *error) {
  const Space *whole = &self->operators->whole;
  self->base =
      (FlowState){.clock = base->clock, .values = pool_doubles(&self->pool, whole->field_size)};
  self->unit = pool_doubles(&self->pool, whole->field_size);
  self->load = pool_doubles(&self->pool, whole->field_size);
  self->pressure = pool_doubles(&self->pool, whole->pressure_size);
  if (!pool_check(&self->pool, error)) return false;
  for (LocalIndex element = 0; element < self->mesh.element_count; element++) {
    mesh_gather(flow->space->mesh, first + element, whole->components, base->values, self->load);
    place(&self->mesh, element, whole->components, self->load, self->base.values);
  }
  return true;
}

static void fill_column(const Pieces *self, int column, double *matrices) {
  const Mesh *mesh = &self->mesh;
  const Space *whole = &self->operators->whole;
  const size_t size = mesh->element_size, pressures = whole->element_pressures;
  const size_t unknowns = element_unknowns(&self->flow), nodal = unknowns - pressures;
  vector_zero(whole->field_size, self->unit);
  vector_zero(whole->pressure_size, self->pressure);
  for (size_t at = 0; at < (size_t)mesh->node_count; at += size)
    self->unit[column / size * mesh->node_count + at + column % size] = 1;
  jacobian_apply(&self->flow, &self->base, false, self->unit, self->load);
  flow_divergence_add(&self->flow, 1, self->unit, self->pressure);
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    double *matrix = matrices + element * unknowns * unknowns;
    mesh_gather(mesh, element, whole->components, self->load, matrix + column * unknowns);
    for (size_t i = 0; i < pressures; i++)
      matrix[column * unknowns + nodal + i] = matrix[(nodal + i) * unknowns + column] =
          self->pressure[element * pressures + i];
  }
}

// The pieces have no faces, so each takes the share of H that it has of its nodes' masses.
static void subtract_transfer(const Flow *flow, LocalIndex element, const double *masses,
                              double *matrix) {
  const Mesh *mesh = flow->space->mesh;
  const size_t unknowns = element_unknowns(flow);
  for (int i = FIELD_VELOCITY + 1; i < flow->operators->field_count; i++) {
    const double *rates = flow->data->fields[i].flux.rates;
    const size_t start = (size_t)(mesh->dimension + i - 1) * mesh->element_size;
    for (int point = 0; rates && point < mesh->element_size; point++)
      matrix[(start + point) * (unknowns + 1)] -=
          masses[point] * rates[mesh_nodes_of(mesh, element)[point]];
  }
}

bool element_matrices(const Flow *flow, const FlowState *base, LocalIndex first, LocalIndex count,
                      double *matrices, double *masses, Error *error) {
  const size_t unknowns = element_unknowns(flow), size = flow->space->mesh->element_size;
  Pieces self = {0};
  const bool built = take_apart(&self, flow->space->mesh, first, count, error) &&
                     pose(&self, flow, error) && take_base(&self, flow, base, first, error);
  if (built) {
    vector_zero(count * unknowns * unknowns, matrices);
    vector_copy(count * size, self.space->mass, masses);
    for (size_t column = 0; column + flow->space->element_pressures < unknowns; column++)
      fill_column(&self, (int)column, matrices);
    for (LocalIndex element = 0; element < count; element++)
      subtract_transfer(flow, first + element, masses + element * size,
                        matrices + element * unknowns * unknowns);
  }
  operators_destroy(&self.operators);
  space_destroy(&self.space);
  pool_free(&self.pool);
  return built;
}
