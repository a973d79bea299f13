// Running a compiled expression: forward for its values, and then in reverse for their derivatives.
#include "io/expression/expression.h"

#include <math.h>
#include <stdint.h>

#include "base/vector.h"
#include "io/expression/expression_program.h"

// The points that one pass covers. The uniform instructions have a pass of their own.
typedef struct {
  bool uniform;
  bool for_derivatives; // it leaves out the values that those do not need
  size_t first;
  int count;
} Pass;

static const Pass UNIFORM_PASS = {true, false, 0, 1};

static Pass pass_from(const Expression *expression, size_t first, size_t count,
                      bool for_derivatives) {
  const size_t left = count - first, most = expression->block_points;
  return (Pass){false, for_derivatives, first, (int)(left < most ? left : most)};
}

static Instruction *last_of(const Expression *expression) {
  return &expression->instructions[expression->count - 1];
}

static int operand_count(const Instruction *instruction) {
  return OPERATIONS[instruction->operation].operand_count;
}

static Instruction *operand_of(const Expression *expression, const Instruction *instruction,
                               int k) {
  return &expression->instructions[instruction->operands[k]];
}

// Filling the operands in a loop stalls the processor for as long as a block's arithmetic takes.
// An operand that is not used is instruction 0.
static Block block_of(const Expression *expression, const Instruction *instruction, Pass pass) {
  return (Block){instruction->operation,
                 pass.count,
                 {operand_of(expression, instruction, 0)->values,
                  operand_of(expression, instruction, 1)->values,
                  operand_of(expression, instruction, 2)->values},
                 instruction->values};
}

// A column is read where it lies, and the first block's broadcasts serve all.
static void run_forward(const Expression *expression, Pass pass, const double *const *columns) {
  for (Instruction *now = expression->instructions; now <= last_of(expression); now++) {
    if (now->uniform != pass.uniform || (pass.for_derivatives && !now->needed)) continue;
    if (now->operation == OP_BROADCAST && pass.first > 0) continue;
    const int variable = now->operands[0];
    if (now->operation == OP_NUMBER) {
      *now->values = now->number;
    } else if (now->operation != OP_VARIABLE) {
      const Block block = block_of(expression, now, pass);
      operation_apply(&block);
    } else if (pass.uniform) {
      *now->values = expression->scope->values[variable];
    } else {
      now->values = columns[variable] ? (double *)columns[variable] + pass.first : now->zeros;
    }
  }
}

double expression_value(Expression *expression) {
  run_forward(expression, UNIFORM_PASS, NULL);
  return *last_of(expression)->values;
}

void expression_evaluate(Expression *expression, size_t count, const double *const *columns,
                         double *values) {
  const Instruction *last = last_of(expression);
  run_forward(expression, UNIFORM_PASS, NULL);
  for (size_t i = 0; last->uniform && i < count; i++) values[i] = *last->values;
  for (size_t first = 0; !last->uniform && first < count; first += expression->block_points) {
    const Pass pass = pass_from(expression, first, count, false);
    run_forward(expression, pass, columns);
    vector_copy(pass.count, last->values, values + first);
  }
}

static void mark_active(Expression *expression) {
  for (Instruction *now = expression->instructions; now <= last_of(expression); now++) {
    bool active = now->operation == OP_VARIABLE && expression->scope->active[now->operands[0]];
    for (int k = 0; k < operand_count(now); k++) active |= operand_of(expression, now, k)->active;
    expression->marked &= active == now->active;
    now->active = active;
  }
}

// No derivative reads the value of a sum, of a product or of a square; only its user's may.
static void mark_needed(Expression *expression) {
  if (expression->marked) return;
  expression->marked = true;
  last_of(expression)->needed = false;
  for (Instruction *now = last_of(expression); now >= expression->instructions; now--) {
    const bool reads_operands = now->active && !operation_sign(now->operation, 0);
    now->needed |= reads_operands && now->operation != OP_MULTIPLY && now->operation != OP_SQUARE;
    for (int k = 0; k < operand_count(now); k++)
      operand_of(expression, now, k)->needed = now->needed || reads_operands;
  }
}

// The uniform instructions collect from all blocks.
static void clear_bars(const Expression *expression) {
  for (Instruction *now = expression->instructions; now <= last_of(expression); now++) {
    if (!now->uniform) continue;
    now->bars = (Scaled){1, now->bar_room};
    now->kinks = NULL;
    *now->bar_room = 0;
  }
}

// Whether a slope that is zero stays so as the active variables change: a branch that is not taken,
// or a product with a constant that is zero.
static bool zero_slope_lasts(const Expression *expression, const Instruction *now, int k) {
  if (now->operation == OP_MULTIPLY || now->operation == OP_DIVIDE)
    return !operand_of(expression, now, 1 - k)->active;
  return now->operation == OP_SELECT || now->operation == OP_MIN || now->operation == OP_MAX;
}

// An infinite slope outside a vanishing one, as in sqrt(a^2) at zero, makes a kink too.
static const bool *find_kinks(const Expression *expression, const Instruction *now,
                              const Block *block, int k, const double *slopes) {
  const double *bars = now->bars.values;
  bool *kinks = operand_of(expression, now, k)->kink_room, any = false;
  for (int i = 0; i < block->count; i++) {
    const bool inherited = now->kinks && now->kinks[i];
    kinks[i] = (slopes[i] != 0 && inherited) || (bars[i] != 0 && operation_has_kink(block, i)) ||
               (slopes[i] == 0 && isinf(bars[i]) && !zero_slope_lasts(expression, now, k));
    any |= kinks[i];
  }
  return any ? kinks : NULL;
}

// The chain rule, in which zero times anything is zero. So a branch that is not taken may hold
// values that are not finite. Returns whether plain products would have done.
static bool multiply(int count, Scaled bars, Scaled slopes, double *restrict products) {
  const double factor = bars.factor * slopes.factor, *a = bars.values, *b = slopes.values;
  int64_t undefined = 0;
  BLOCK_LOOP for (int i = 0; i < count; i++) {
    products[i] = a[i] * (factor * b[i]);
    undefined |= -(int64_t)(products[i] != products[i]);
  }
  for (int i = 0; undefined && i < count; i++)
    if (a[i] == 0 || b[i] == 0) products[i] = 0;
  return !undefined;
}

static void hand_over(int count, Scaled terms, bool adds, double *restrict sums) {
  if (adds) {
    BLOCK_LOOP for (int i = 0; i < count; i++) sums[i] += terms.factor * terms.values[i];
  } else {
    BLOCK_LOOP for (int i = 0; i < count; i++) sums[i] = terms.factor * terms.values[i];
  }
}

static void reverse_operation(const Expression *expression, const Instruction *now, Pass pass) {
  for (int k = 0; k < operand_count(now); k++) {
    Instruction *operand = operand_of(expression, now, k);
    if (!operand->active) continue;
    const int sign = operation_sign(now->operation, k);
    if (sign != 0) {
      operand->bars = (Scaled){sign * now->bars.factor, now->bars.values};
      operand->kinks = now->kinks;
      continue;
    }
    const Block block = block_of(expression, now, pass);
    double room[MOST_BLOCK_POINTS];
    const Scaled slopes = operation_differentiate(&block, k, room);
    operand->bars = (Scaled){1, operand->bar_room};
    const bool defined = multiply(pass.count, now->bars, slopes, operand->bar_room);
    operand->kinks = !defined || now->kinks || operation_can_kink(now->operation)
                         ? find_kinks(expression, now, &block, k, slopes.values)
                         : NULL;
  }
}

// Where the derivatives by the variables go.
typedef struct {
  double *const *columns;
  bool adds; // to those
  double *slopes;
} Targets;

// Returns whether no variable was reached through a kink.
static bool run_reverse(const Expression *expression, Pass pass, Targets by) {
  bool smooth = true;
  for (int index = expression->count - 1; index >= 0; index--) {
    const Instruction *now = &expression->instructions[index];
    if (now->uniform != pass.uniform || !now->active) continue;
    const Scaled bars = now->bars;
    if (now->operation == OP_VARIABLE) {
      const int variable = now->operands[0];
      if (pass.uniform && by.slopes) by.slopes[variable] += bars.factor * *bars.values;
      if (!pass.uniform && by.columns && by.columns[variable])
        hand_over(pass.count, bars, by.adds || now->mentioned_again,
                  by.columns[variable] + pass.first);
      smooth &= !now->kinks;
    } else if (now->operation == OP_BROADCAST) {
      Instruction *source = operand_of(expression, now, 0);
      *source->bar_room += bars.factor * vector_sum(pass.count, bars.values);
      static const bool KINKED = true;
      if (now->kinks) source->kinks = &KINKED;
    } else {
      reverse_operation(expression, now, pass);
    }
  }
  return smooth;
}

static bool differentiate(Expression *expression, size_t count, const double *const *columns,
                          const double *weights, Targets by) {
  Instruction *last = last_of(expression);
  mark_active(expression);
  if (!last->active) return true;
  mark_needed(expression);
  if (expression->has_uniform) {
    run_forward(expression, UNIFORM_PASS, NULL);
    clear_bars(expression);
  }
  if (last->uniform) *last->bar_room = vector_sum(count, weights);
  bool smooth = true;
  for (size_t first = 0; !last->uniform && first < count; first += expression->block_points) {
    const Pass pass = pass_from(expression, first, count, true);
    run_forward(expression, pass, columns);
    last->bars = (Scaled){1, weights + first};
    smooth &= run_reverse(expression, pass, by);
  }
  return (!expression->has_uniform || run_reverse(expression, UNIFORM_PASS, by)) && smooth;
}

bool expression_differentiate(Expression *expression, size_t count, const double *const *columns,
                              const double *weights, double *const *by_columns, double *slopes) {
  return differentiate(expression, count, columns, weights, (Targets){by_columns, true, slopes});
}

bool expression_transpose(Expression *expression, size_t count, const double *const *columns,
                          const double *weights, double *const *by_columns) {
  return differentiate(expression, count, columns, weights, (Targets){by_columns, false, NULL});
}

const int *expression_variables(const Expression *expression, int *count) {
  *count = expression->variable_count;
  return expression->variables;
}

bool expression_uses(const Expression *expression, int variable) {
  for (int i = 0; i < expression->variable_count; i++)
    if (expression->variables[i] == variable) return true;
  return false;
}

const char *expression_find_switch(Expression *expression) {
  mark_active(expression);
  for (const Instruction *now = expression->instructions; now <= last_of(expression); now++)
    for (int k = 0; k < OPERATIONS[now->operation].switching; k++)
      if (operand_of(expression, now, k)->active) return OPERATIONS[now->operation].name;
  return NULL;
}
