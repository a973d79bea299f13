// A compiled expression, or Wengert list: instructions that each apply one operation to the results
// of earlier ones. The parser makes it, and the evaluator runs it forward and in reverse.
//
// The instructions make a tree, so each gets its derivatives from its one user. Only the middle of
// a chain of comparisons has two users, and both hand it zeros.
//
// An instruction that depends on no column is *uniform*, and runs once for all points. The others
// run on blocks of points, and see a uniform result through a broadcast.
#ifndef NEKADJ_IO_EXPRESSION_EXPRESSION_PROGRAM_H
#define NEKADJ_IO_EXPRESSION_EXPRESSION_PROGRAM_H

#include "io/expression/expression.h"
#include "io/expression/operation.h"

// A short program's blocks are the longer, since their arrays still fit in the cache.
enum { SHORT_PROGRAM = 64, MOST_BLOCK_POINTS = 256, FEWEST_BLOCK_POINTS = 64 };

typedef struct {
  Operation operation;
  int operands[MOST_OPERANDS]; // instructions; of OP_VARIABLE, the first is its index in the scope
  double number;               // of OP_NUMBER
  bool uniform;
  bool mentioned_again; // of OP_VARIABLE: a later instruction is the same variable

  // Scratch. The arrays hold a block, or one number if the instruction is uniform.
  double *values; // those of a column point into it, or at the zeros
  double *zeros;
  Scaled bars;       // the derivatives of the weighted sum by the values
  const bool *kinks; // where those have come through a kink; NULL if none has
  double *bar_room;  // for these two, unless they are the user's own
  bool *kink_room;
  bool active; // the values depend on an active variable
  bool needed; // the derivatives depend on the values
} Instruction;

struct Expression {
  const Scope *scope;
  int count;
  Instruction *instructions; // the last gives the value, and is uniform only if all are
  int variable_count, *variables;
  int block_points;
  bool has_uniform; // some instruction is
  bool marked;      // `needed` follows from `active` as that now is
};

#endif
