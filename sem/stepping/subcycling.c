// A substep of length h takes v to v + h sum of SHARE[i] k[i], where stage i finds the slope
// k[i] = -W C(c) y[i] at y[0] = v and y[i] = v + h REACH[i] k[i - 1]. W is the inverse of the whole
// mass, or zero at a node that is held still.
#include "sem/stepping/subcycling.h"

#include "base/vector.h"
#include "sem/element/polynomial.h"
#include "sem/space/batch.h"

enum { STAGES = 4 };
static const double REACH[STAGES + 1] = {0, 0.5, 0.5, 1, 0};
static const double SHARE[STAGES] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};

// What one pass works in.
typedef struct {
  double *inputs; // v and y; or, if it keeps them, the y of every stage
  bool keeps;
  double *sum, *load;
  double *carrier;
} Arrays;

struct Subcycling {
  const Operators *operators;
  int order, substeps;
  double *mobility; // W
  Arrays flow, own;
};

// Levels on their way through the stages.
typedef struct {
  const Subcycling *subcycling;
  Arrays arrays;
  const double *levels[LEVELS];
  double blend[LEVELS]; // of the levels, in the carrier as it stands
} Pass;

typedef struct {
  int number, index; // in the pass, and in its substep
  double h;
  double blend[LEVELS]; // of the levels, in the carrier
  int level;            // the one that joins before this stage, or -1
  double weight;        // of that level
} Stage;

static size_t size_of(const Subcycling *self) {
  return self->operators->whole.field_size;
}

static Arrays create_arrays(Pool *pool, const Operators *operators) {
  const size_t size = operators->whole.field_size;
  return (Arrays){.inputs = pool_doubles(pool, 2 * size),
                  .sum = pool_doubles(pool, size),
                  .load = pool_doubles(pool, size),
                  .carrier = pool_doubles(pool, operators->space->field_size)};
}

// Nothing upstream tells what enters through a boundary, and carrying its nodes is unstable. So
// where the velocity is given, each field that is given too stands still. A wall carries nothing.
static void find_mobility(const Operators *operators, double *mobility) {
  const Space *space = operators->space;
  const bool *driven = operators->fields[FIELD_VELOCITY].boundary->on_patch;
  for (int f = 0; f < operators->field_count; f++) {
    const Field *field = &operators->fields[f];
    for (size_t i = 0; i < field->space.field_size; i++) {
      const size_t node = i % space->mesh->node_count;
      const bool held = driven[node] && field->boundary->free_inverse_mass[i] == 0;
      mobility[field->start + i] = held ? 0 : space->inverse_mass[node];
    }
  }
}

Subcycling *subcycling_create(Pool *pool, const Operators *operators, const Stepping *stepping) {
  Subcycling *self = stepping->substeps ? pool_take(pool, 1, sizeof *self) : NULL;
  if (!self) return NULL;
  *self = (Subcycling){operators, stepping->order, stepping->substeps,
                       pool_doubles(pool, operators->whole.field_size),
                       .flow = create_arrays(pool, operators)};
  if (self->mobility) find_mobility(operators, self->mobility);
  return self;
}

void subcycling_follow_mesh(const Subcycling *self) {
  if (self) find_mobility(self->operators, self->mobility);
}

static Subcycling *borrow(Pool *pool, const Subcycling *of_flow) {
  Subcycling *self = of_flow ? pool_take(pool, 1, sizeof *self) : NULL;
  if (self) *self = *of_flow;
  return self;
}

Subcycling *subcycling_create_tangent(Pool *pool, const Subcycling *of_flow) {
  Subcycling *self = borrow(pool, of_flow);
  if (self) self->own = create_arrays(pool, self->operators);
  return self;
}

// Its own carrier holds the derivative by the carrier.
Subcycling *subcycling_create_adjoint(Pool *pool, const Subcycling *of_flow) {
  Subcycling *self = borrow(pool, of_flow);
  if (!self) return NULL;
  self->own.inputs =
      pool_doubles(pool, size_of(self) * (STAGES * self->substeps * self->order + 1));
  self->own.carrier = pool_doubles(pool, self->operators->space->field_size);
  return self;
}

SubcyclingSizes subcycling_sizes(const Stepping *stepping, double whole, double velocity) {
  if (!stepping->substeps) return (SubcyclingSizes){0};
  const double arrays = 4 * whole + velocity;
  return (SubcyclingSizes){arrays + whole, arrays,
                           whole * STAGES * stepping->substeps * stepping->order + velocity};
}

static int count_levels(const Subcycling *self, const Clock *clock) {
  return clock->step < self->order ? (int)clock->step + 1 : self->order;
}

static int count_stages(const Subcycling *self, const Clock *clock) {
  return STAGES * self->substeps * count_levels(self, clock);
}

// Time counts from the end of the step. Stages that share a time get the same bits for it.
static Stage stage_of(const Subcycling *self, const Clock *clock, int number) {
  const int levels = count_levels(self, clock), index = number % STAGES;
  const int substep = number / STAGES % self->substeps;
  const int level = levels - 1 - number / STAGES / self->substeps;
  double times[LEVELS + 1] = {0};
  for (int j = 0; j < levels; j++) times[j + 1] = times[j] - clock->dt[j];
  const double gone = (substep + REACH[index]) / self->substeps;
  const double time = (1 - gone) * times[level + 1] + gone * times[level];
  Stage stage = {number, index, clock->dt[level] / self->substeps, .level = -1};
  for (int j = 0; j < levels; j++) stage.blend[j] = lagrange_value(levels, times + 1, j, time);
  if (gone > 0) return stage;
  stage.level = level;
  stage.weight = multistep_weights(clock, self->order).velocity[level];
  return stage;
}

static bool same_blend(const double *a, const double *b) {
  return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static double *input_of(const Pass *pass, int number) {
  const size_t slot = pass->arrays.keeps ? number : number % STAGES != 0;
  return pass->arrays.inputs + slot * size_of(pass->subcycling);
}

static Pass begin_pass(const Subcycling *self, Arrays arrays, const FlowState *state) {
  vector_zero(size_of(self), arrays.inputs);
  vector_zero(size_of(self), arrays.load);
  return (Pass){
      self, arrays, {state->values, state->older_values[0], state->older_values[1]}, .blend = {0}};
}

static NodeRange all_nodes(const Pass *pass) {
  return (NodeRange){0, pass->subcycling->operators->space->mesh->node_count};
}

// Two stages in a row share each time, so the carrier moves only in every other one. Returns
// whether it must in this one.
static bool take_blend(Pass *pass, const Stage *stage) {
  const bool moves = !same_blend(pass->blend, stage->blend);
  vector_copy(LEVELS, stage->blend, pass->blend);
  return moves;
}

static void move_carrier(const Pass *pass, NodeRange range) {
  const Space *space = pass->subcycling->operators->space;
  const double a = pass->blend[0], b = pass->blend[1], c = pass->blend[2];
  const double *u = pass->levels[0], *v = b ? pass->levels[1] : u, *w = c ? pass->levels[2] : u;
  double *restrict velocity = pass->arrays.carrier;
  for (size_t at = 0; at < space->field_size; at += space->mesh->node_count)
    for (size_t i = at + range.first; i < at + range.end; i++)
      velocity[i] = a * u[i] + b * v[i] + c * w[i];
}

static void join_level(const Pass *pass, const Stage *stage, NodeRange range) {
  const Space *whole = &pass->subcycling->operators->whole;
  if (stage->level < 0) return;
  for (size_t at = range.first; at < whole->field_size; at += whole->mesh->node_count)
    vector_add(range.end - range.first, stage->weight, pass->levels[stage->level] + at,
               input_of(pass, stage->number) + at);
}

// Turns the assembled load into the slope, and that into the next stage's y. Leaves the load zero.
static void take_slope(const Pass *pass, const Stage *stage, NodeRange range) {
  const Subcycling *self = pass->subcycling;
  const Space *whole = &self->operators->whole;
  const double share = stage->h * SHARE[stage->index], reach = stage->h * REACH[stage->index + 1];
  const double *mobility = self->mobility, *start = input_of(pass, stage->number - stage->index);
  const bool last = stage->index == STAGES - 1;
  const double *so_far = stage->index == 0 ? start : pass->arrays.sum;
  double *next = input_of(pass, stage->number + 1), *load = pass->arrays.load;
  double *sum = last ? next : pass->arrays.sum;
  for (size_t at = 0; at < whole->field_size; at += whole->mesh->node_count) {
#pragma omp simd
    for (size_t i = at + range.first; i < at + range.end; i++) {
      const double slope = mobility[i] * load[i];
      sum[i] = so_far[i] + share * slope;
      if (!last) next[i] = start[i] + reach * slope;
      load[i] = 0;
    }
  }
}

// What those three read, besides the arrays of the convection itself.
static void expect(const Pass *pass, const Stage *last, bool moves, LocalIndex batch) {
  const Space *whole = &pass->subcycling->operators->whole;
  const double *arrays[] = {pass->subcycling->mobility, pass->arrays.sum,
                            input_of(pass, last->number - last->index)};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
    batch_expect_nodes(whole->batches, batch, whole->components, arrays[i]);
  for (int j = 0; moves && j < LEVELS; j++)
    if (pass->blend[j] != 0)
      batch_expect_nodes(whole->batches, batch, whole->mesh->dimension, pass->levels[j]);
}

// Takes so many stages. The work between two goes through the nodes just ahead of the elements.
static void take_stages(Pass *pass, const Clock *clock, int count) {
  const Operators *operators = pass->subcycling->operators;
  const Space *whole = &operators->whole;
  Stage last = {0};
  for (int number = 0; number < count; number++) {
    const Stage stage = stage_of(pass->subcycling, clock, number);
    const bool moves = take_blend(pass, &stage);
    const int timer = profiler_enter(whole->mesh->profiler, "subcycled convection");
    for (LocalIndex batch = 0; batch < batch_count(whole->mesh); batch++) {
      const NodeRange range = batch_new_nodes(whole->batches, batch);
      if (number > 0) take_slope(pass, &last, range);
      join_level(pass, &stage, range);
      if (moves) move_carrier(pass, range);
      expect(pass, &last, moves, batch);
      convection_carry_subtract_batch(operators->convection, batch, pass->arrays.carrier,
                                      input_of(pass, number), pass->arrays.load);
    }
    profiler_leave(whole->mesh->profiler, timer);
    space_assemble(whole, pass->arrays.load);
    last = stage;
  }
  take_slope(pass, &last, all_nodes(pass));
}

const double *subcycling_carry(const Subcycling *self, const FlowState *state) {
  if (!self) return NULL;
  Pass pass = begin_pass(self, self->flow, state);
  take_stages(&pass, &state->clock, count_stages(self, &state->clock));
  return input_of(&pass, 0);
}

// Returns the stage's y.
static const double *begin_stage(Pass *pass, const Stage *stage) {
  join_level(pass, stage, all_nodes(pass));
  if (take_blend(pass, stage)) move_carrier(pass, all_nodes(pass));
  return input_of(pass, stage->number);
}

static void end_stage(const Pass *pass, const Stage *stage) {
  space_assemble(&pass->subcycling->operators->whole, pass->arrays.load);
  take_slope(pass, stage, all_nodes(pass));
}

const double *subcycling_tangent(const Subcycling *self, const FlowState *base,
                                 const FlowState *change) {
  if (!self) return NULL;
  const Convection *convection = self->operators->convection;
  Pass of_base = begin_pass(self, self->flow, base), pass = begin_pass(self, self->own, change);
  for (int number = 0; number < count_stages(self, &change->clock); number++) {
    const Stage stage = stage_of(self, &change->clock, number);
    const double *base_input = begin_stage(&of_base, &stage), *input = begin_stage(&pass, &stage);
    convection_carry_subtract(convection, of_base.arrays.carrier, base_input, of_base.arrays.load);
    convection_carry_subtract(convection, of_base.arrays.carrier, input, pass.arrays.load);
    convection_carry_subtract(convection, pass.arrays.carrier, base_input, pass.arrays.load);
    end_stage(&of_base, &stage);
    end_stage(&pass, &stage);
  }
  return input_of(&pass, 0);
}

// The derivatives of the objective by a substep's arrays, or their "bars", in arrays that the
// flow's pass is done with. The first three are loads.
typedef struct {
  double *end;     // of the v that it ends with
  double *start;   // of the v that it starts from, as far as the stages after the next add to it
  double *input;   // of the next stage's y
  double *load;    // of this stage's load
  double *carrier; // of the carrier as it stands: a load
} Bars;

// The transpose of end_stage. Leaves the bar of y zero.
static void reverse_end(const Subcycling *self, const Stage *stage, Bars bars) {
  const size_t size = size_of(self);
  const double share = stage->h * SHARE[stage->index], reach = stage->h * REACH[stage->index + 1];
  const double *mobility = self->mobility;
  const bool last = stage->index == STAGES - 1;
#pragma omp simd
  for (size_t i = 0; i < size; i++) {
    bars.start[i] += bars.input[i];
    if (last) bars.end[i] = bars.start[i];
    bars.load[i] = mobility[i] * (share * bars.end[i] + reach * bars.input[i]);
    bars.input[i] = 0;
  }
  space_assemble(&self->operators->whole, bars.load);
}

// The transpose of move_carrier. Leaves the carrier's bar zero.
static void reverse_move(const Pass *pass, Bars bars, double *const by_levels[LEVELS]) {
  const size_t size = pass->subcycling->operators->space->field_size;
  for (int j = 0; j < LEVELS; j++)
    if (pass->blend[j] != 0) vector_add(size, pass->blend[j], bars.carrier, by_levels[j]);
  vector_zero(size, bars.carrier);
}

// The y of every stage. Only a derivative by the shape needs the last stage's slope.
static Pass recompute_stages(const Subcycling *self, const FlowState *state, bool to_the_end) {
  Arrays arrays = self->flow;
  arrays.inputs = self->own.inputs;
  arrays.keeps = true;
  Pass pass = begin_pass(self, arrays, state);
  take_stages(&pass, &state->clock, count_stages(self, &state->clock) - !to_the_end);
  return pass;
}

// A slope is a load over the mass. So all that a stage has added to v, for the next stage or at the
// substep's end, shrinks as the mass grows.
static void add_stage_masses(const Pass *pass, const Clock *clock, const Stage *stage, Bars bars,
                             const ShapeLoad *shape) {
  const Subcycling *self = pass->subcycling;
  const Space *whole = &self->operators->whole;
  const int number = stage->number + 1;
  const bool last = stage->index == STAGES - 1;
  const Stage following =
      number < count_stages(self, clock) ? stage_of(self, clock, number) : (Stage){.level = -1};
  const double *start = input_of(pass, stage->number - stage->index),
               *next = input_of(pass, number);
  const double *joined = following.level < 0 ? next : pass->levels[following.level];
  const size_t nodes = whole->mesh->node_count;
  for (size_t at = 0; at < whole->field_size; at += nodes)
    for (size_t i = at; i < at + nodes; i++)
      shape->masses[i - at] -= (bars.input[i] + (last ? bars.start[i] : 0)) *
                               (next[i] - following.weight * joined[i] - start[i]);
}

void subcycling_transpose(const Subcycling *self, const FlowState *state, const double *adjoint,
                          double *const by_levels[LEVELS], const ShapeLoad *shape) {
  const Operators *operators = self->operators;
  const size_t size = size_of(self);
  Pass pass = recompute_stages(self, state, shape);
  const Bars bars = {self->flow.inputs, self->flow.sum, self->flow.load, self->flow.inputs + size,
                     self->own.carrier};
  space_weigh(&operators->whole, 1, adjoint, bars.start);
  if (shape)
    shape_load_add_masses(shape, operators->whole.components, 1, bars.start,
                          input_of(&pass, count_stages(self, &state->clock)));
  vector_zero(operators->space->field_size, bars.carrier);
  for (int number = count_stages(self, &state->clock) - 1; number >= 0; number--) {
    const Stage stage = stage_of(self, &state->clock, number);
    if (!same_blend(pass.blend, stage.blend)) reverse_move(&pass, bars, by_levels);
    if (take_blend(&pass, &stage)) move_carrier(&pass, all_nodes(&pass));
    if (shape) add_stage_masses(&pass, &state->clock, &stage, bars, shape);
    reverse_end(self, &stage, bars);
    convection_carry_transpose_subtract(operators->convection, pass.arrays.carrier,
                                        input_of(&pass, number), bars.load, bars.input,
                                        bars.carrier, shape);
    if (stage.level < 0) continue;
    vector_add(size, stage.weight, bars.start, by_levels[stage.level]);
    vector_add(size, stage.weight, bars.input, by_levels[stage.level]);
  }
  reverse_move(&pass, bars, by_levels);
}
