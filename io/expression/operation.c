#include "io/expression/operation.h"

#include <math.h>

// clang-format off
const OperationTraits OPERATIONS[OP_COUNT] = {
    [OP_BROADCAST] = {"", 1, 0},   [OP_NEGATE] = {"-", 1, 0},     [OP_ADD] = {"+", 2, 0},
    [OP_SUBTRACT] = {"-", 2, 0},   [OP_MULTIPLY] = {"*", 2, 0},   [OP_DIVIDE] = {"/", 2, 0},
    [OP_SQUARE] = {"^", 1, 0},     [OP_SELECT] = {"?", 3, 1},     [OP_LESS] = {"<", 2, 2},
    [OP_AT_MOST] = {"<=", 2, 2},   [OP_GREATER] = {">", 2, 2},    [OP_AT_LEAST] = {">=", 2, 2},
    [OP_EQUAL] = {"==", 2, 2},     [OP_UNEQUAL] = {"!=", 2, 2},   [OP_AND] = {"&&", 2, 2},
    [OP_OR] = {"||", 2, 2},        [OP_SIN] = {"sin", 1, 0},      [OP_COS] = {"cos", 1, 0},
    [OP_TAN] = {"tan", 1, 0},      [OP_ASIN] = {"asin", 1, 0},    [OP_ACOS] = {"acos", 1, 0},
    [OP_ATAN] = {"atan", 1, 0},    [OP_ATAN2] = {"atan2", 2, 0},  [OP_SINH] = {"sinh", 1, 0},
    [OP_COSH] = {"cosh", 1, 0},    [OP_TANH] = {"tanh", 1, 0},    [OP_ASINH] = {"asinh", 1, 0},
    [OP_ACOSH] = {"acosh", 1, 0},  [OP_ATANH] = {"atanh", 1, 0},  [OP_EXP] = {"exp", 1, 0},
    [OP_LOG] = {"log", 1, 0},      [OP_LN] = {"ln", 1, 0},        [OP_LOG2] = {"log2", 1, 0},
    [OP_LOG10] = {"log10", 1, 0},  [OP_SQRT] = {"sqrt", 1, 0},    [OP_POWER] = {"pow", 2, 0},
    [OP_ABS] = {"abs", 1, 0},      [OP_SIGN] = {"sign", 1, 1},    [OP_RINT] = {"rint", 1, 1},
    [OP_FLOOR] = {"floor", 1, 1},  [OP_CEIL] = {"ceil", 1, 1},    [OP_MOD] = {"mod", 2, 2},
    [OP_ERF] = {"erf", 1, 0},      [OP_ERFC] = {"erfc", 1, 0},    [OP_MIN] = {"min", 2, 0},
    [OP_MAX] = {"max", 2, 0}};
// clang-format on

static double sign(double a) {
  return (a > 0) - (a < 0);
}

// 1 above zero, 0 below, and a half at zero.
static double heaviside(double a) {
  return (1 + sign(a)) / 2;
}

// a^0 is 1 and 0^b is 0, whatever the other operand is near by.
static double power_by_base(double a, double b) {
  return b == 0 ? 0 : b * pow(a, b - 1);
}

static double power_by_exponent(double a, double power) {
  return power == 0 ? 0 : power * log(a);
}

// a / (a^2 + b^2), without overflow.
static double over_squares(double a, double b) {
  const double radius = hypot(a, b);
  return radius == 0 ? 0 : a / radius / radius;
}

// The tables below give each case as a formula of the operands A, B and C and of the value V.
#define A (a[i])
#define B (b[i])
#define C (c[i])
#define V (v[i])
#define CASE(operation, formula)                                                                   \
  case operation:                                                                                  \
    BLOCK_LOOP for (int i = 0; i < count; i++) result[i] = (formula);                              \
    return

void operation_apply(const Block *block) {
  const double *a = block->operands[0], *b = block->operands[1], *c = block->operands[2];
  double *restrict result = block->values;
  const int count = block->count;
  switch (block->operation) {
    CASE(OP_BROADCAST, *a);
    CASE(OP_NEGATE, -A);
    CASE(OP_ADD, A + B);
    CASE(OP_SUBTRACT, A - B);
    CASE(OP_MULTIPLY, (A * B));
    CASE(OP_DIVIDE, A / B);
    CASE(OP_SQUARE, (A * A));
    CASE(OP_SELECT, A != 0 ? B : C);
    CASE(OP_LESS, A < B);
    CASE(OP_AT_MOST, A <= B);
    CASE(OP_GREATER, A > B);
    CASE(OP_AT_LEAST, A >= B);
    CASE(OP_EQUAL, A == B);
    CASE(OP_UNEQUAL, A != B);
    CASE(OP_AND, A != 0 && B != 0);
    CASE(OP_OR, A != 0 || B != 0);
    CASE(OP_SIN, sin(A));
    CASE(OP_COS, cos(A));
    CASE(OP_TAN, tan(A));
    CASE(OP_ASIN, asin(A));
    CASE(OP_ACOS, acos(A));
    CASE(OP_ATAN, atan(A));
    CASE(OP_ATAN2, atan2(A, B));
    CASE(OP_SINH, sinh(A));
    CASE(OP_COSH, cosh(A));
    CASE(OP_TANH, tanh(A));
    CASE(OP_ASINH, asinh(A));
    CASE(OP_ACOSH, acosh(A));
    CASE(OP_ATANH, atanh(A));
    CASE(OP_EXP, exp(A));
  case OP_LN:
    CASE(OP_LOG, log(A));
    CASE(OP_LOG2, log2(A));
    CASE(OP_LOG10, log10(A));
    CASE(OP_SQRT, sqrt(A));
    CASE(OP_POWER, pow(A, B));
    CASE(OP_ABS, fabs(A));
    CASE(OP_SIGN, sign(A));
    CASE(OP_RINT, floor(A + 0.5));
    CASE(OP_FLOOR, floor(A));
    CASE(OP_CEIL, ceil(A));
    CASE(OP_MOD, fmod(A, B));
    CASE(OP_ERF, erf(A));
    CASE(OP_ERFC, erfc(A));
    CASE(OP_MIN, B < A ? B : A);
    CASE(OP_MAX, A < B ? B : A);
  default:
    return;
  }
}

// The forms avoid cancellation, so each is accurate wherever the function is.
static void differentiate_by_first(const Block *block, double *restrict result) {
  const double *a = block->operands[0], *b = block->operands[1], *v = block->values;
  const int count = block->count;
  switch (block->operation) {
    CASE(OP_MOD, 1);
    CASE(OP_DIVIDE, 1 / B);
    CASE(OP_SIN, cos(A));
    CASE(OP_COS, -sin(A));
    CASE(OP_TAN, 1 + V * V);
    CASE(OP_ASIN, 1 / sqrt((1 - A) * (1 + A)));
    CASE(OP_ACOS, -1 / sqrt((1 - A) * (1 + A)));
    CASE(OP_ATAN, 1 / (1 + A * A));
    CASE(OP_ATAN2, over_squares(B, A));
    CASE(OP_SINH, cosh(A));
    CASE(OP_COSH, sinh(A));
    CASE(OP_TANH, pow(cosh(A), -2));
    CASE(OP_ASINH, 1 / hypot(1, A));
    CASE(OP_ACOSH, 1 / (sqrt(A - 1) * sqrt(A + 1)));
    CASE(OP_ATANH, 1 / ((1 - A) * (1 + A)));
    CASE(OP_EXP, V);
  case OP_LN:
    CASE(OP_LOG, 1 / A);
    CASE(OP_LOG2, M_LOG2E / A);
    CASE(OP_LOG10, M_LOG10E / A);
    CASE(OP_SQRT, 0.5 / V);
    CASE(OP_POWER, power_by_base(A, B));
    CASE(OP_ABS, sign(A));
    CASE(OP_ERF, M_2_SQRTPI * exp(-A * A));
    CASE(OP_ERFC, -M_2_SQRTPI * exp(-A * A));
    CASE(OP_MIN, heaviside(B - A));
    CASE(OP_MAX, heaviside(A - B));
  default:
    for (int i = 0; i < count; i++) result[i] = 0;
  }
}

static void differentiate_by_later(const Block *block, int operand, double *restrict result) {
  const double *a = block->operands[0], *b = block->operands[1], *v = block->values;
  const int count = block->count;
  switch (block->operation) {
    CASE(OP_DIVIDE, -V / B);
    CASE(OP_SELECT, (A != 0) == (operand == 1));
    CASE(OP_ATAN2, -over_squares(A, B));
    CASE(OP_POWER, power_by_exponent(A, V));
    CASE(OP_MOD, -round((A - V) / B));
    CASE(OP_MIN, heaviside(A - B));
    CASE(OP_MAX, heaviside(B - A));
  default:
    for (int i = 0; i < count; i++) result[i] = 0;
  }
}

Scaled operation_differentiate(const Block *block, int operand, double *room) {
  if (block->operation == OP_MULTIPLY) return (Scaled){1, block->operands[1 - operand]};
  if (block->operation == OP_SQUARE) return (Scaled){2, block->operands[0]};
  if (operand == 0)
    differentiate_by_first(block, room);
  else
    differentiate_by_later(block, operand, room);
  return (Scaled){1, room};
}

bool operation_has_kink(const Block *block, int point) {
  const double *a = block->operands[0], *b = block->operands[1];
  switch (block->operation) {
  case OP_ABS:
    return a[point] == 0;
  case OP_MIN:
  case OP_MAX:
    return a[point] == b[point];
  case OP_ATAN2: // at the origin, and along the cut
    return a[point] == 0 && b[point] <= 0;
  default:
    return false;
  }
}
