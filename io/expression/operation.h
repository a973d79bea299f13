// The operators and functions that expressions are made of, with their partial derivatives. The
// evaluator applies each to a block of points at a time.
#ifndef NEKADJ_IO_EXPRESSION_OPERATION_H
#define NEKADJ_IO_EXPRESSION_OPERATION_H

#include <stdbool.h>

enum { MOST_OPERANDS = 3 };

// clang-format off
typedef enum {
  OP_NUMBER, OP_VARIABLE, OP_BROADCAST, // the evaluator's own
  OP_NEGATE, OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_SQUARE, OP_SELECT,
  OP_LESS, OP_AT_MOST, OP_GREATER, OP_AT_LEAST, OP_EQUAL, OP_UNEQUAL, OP_AND, OP_OR,
  OP_SIN, OP_COS, OP_TAN, OP_ASIN, OP_ACOS, OP_ATAN, OP_ATAN2,
  OP_SINH, OP_COSH, OP_TANH, OP_ASINH, OP_ACOSH, OP_ATANH,
  OP_EXP, OP_LOG, OP_LN, OP_LOG2, OP_LOG10, OP_SQRT, OP_POWER,
  OP_ABS, OP_SIGN, OP_RINT, OP_FLOOR, OP_CEIL, OP_MOD, OP_ERF, OP_ERFC, OP_MIN, OP_MAX,
  OP_COUNT, FIRST_FUNCTION = OP_SIN,
} Operation;
// clang-format on

typedef struct {
  const char *name; // as it is written
  int operand_count;
  int switching; // it jumps as one of the first so many operands varies
} OperationTraits;

extern const OperationTraits OPERATIONS[OP_COUNT];

// Marks a loop over a block. Left rolled, its end is mispredicted, which doubles its time.
#define BLOCK_LOOP _Pragma("GCC unroll 4")

// One operation at `count` points.
typedef struct {
  Operation operation;
  int count;
  const double *operands[MOST_OPERANDS];
  double *values;
} Block;

// Computes the block's values from its operands.
void operation_apply(const Block *block);

// An array times a number. That saves a pass over the points where the array is already there.
typedef struct {
  double factor;
  const double *values;
} Scaled;

// Returns the partial derivatives of the values, which have been filled in, by one operand that
// has no operation_sign. It may put them in the room. At a kink it gives the mean of the two sides.
Scaled operation_differentiate(const Block *block, int operand, double *room);

// Returns the partial derivative of a sum, a difference or a negation by one operand, and zero for
// any other operation.
static inline int operation_sign(Operation operation, int operand) {
  if (operation == OP_SUBTRACT) return operand == 0 ? 1 : -1;
  return operation == OP_ADD ? 1 : operation == OP_NEGATE ? -1 : 0;
}

// Tells whether the operation has a kink anywhere.
static inline bool operation_can_kink(Operation operation) {
  return operation == OP_ABS || operation == OP_MIN || operation == OP_MAX || operation == OP_ATAN2;
}

// Tells whether the operation has a kink at this point of the block, as abs has at zero.
bool operation_has_kink(const Block *block, int point);

#endif
