#include "sem/element/local_solve.h"

// The block of a product that stays in registers.
enum { BLOCK_LINES = 4, BLOCK_ROWS = LANES / 2 };

LocalSolve local_solve_create(Pool *pool, int dimension, int size) {
  const size_t entries = (size_t)size * size;
  LocalSolve solve = {dimension, size, .bytes = dimension * (2 * entries + size) * sizeof(Lanes)};
  Lanes *store = pool_take(pool, solve.bytes, 1);
  for (int axis = 0; store && axis < dimension; axis++, store += 2 * entries + size) {
    solve.axes[axis] = (LocalAxis){store, store + entries, store + 2 * entries};
    for (int mode = 0; mode < size; mode++) solve.axes[axis].values[mode] += 1;
  }
  return solve;
}

// As many lines as a line has points, and the distances between their points and between them.
typedef struct {
  int size;
  ptrdiff_t along, across;
  ReadAhead *ahead;
} Sheet;

SPECIALIZED void multiply_block(Sheet sheet, const Lanes *rows, const Lanes *in, Lanes *out) {
  Lanes sums[BLOCK_ROWS][BLOCK_LINES] = {0};
  for (int i = 0; i < sheet.size; i++, in += sheet.along) {
    Lanes factors[BLOCK_ROWS];
    UNROLLED for (int row = 0; row < BLOCK_ROWS; row++) {
      factors[row] = lanes_load(rows + row * sheet.size + i);
    }
    UNROLLED for (int line = 0; line < BLOCK_LINES; line++) {
      const Lanes value = lanes_load(in + line * sheet.across);
      UNROLLED for (int row = 0; row < BLOCK_ROWS; row++) sums[row][line] += factors[row] * value;
    }
  }
  UNROLLED for (int row = 0; row < BLOCK_ROWS; row++) {
    UNROLLED for (int line = 0; line < BLOCK_LINES; line++) {
      out[row * sheet.along + line * sheet.across] = sums[row][line];
    }
  }
}

// Where the blocks do not divide the sheet, the last one overlaps the one before.
VECTOR_KERNEL static void multiply(Sheet sheet, const Lanes *matrix, const Lanes *in, Lanes *out) {
  const int size = sheet.size;
  for (int next_line = 0; next_line < size; next_line += BLOCK_LINES)
    for (int next_row = 0; next_row < size; next_row += BLOCK_ROWS) {
      const int line = next_line + BLOCK_LINES > size ? size - BLOCK_LINES : next_line;
      const int row = next_row + BLOCK_ROWS > size ? size - BLOCK_ROWS : next_row;
      read_ahead(sheet.ahead, BLOCK_ROWS * BLOCK_LINES * sizeof(Lanes) / 2);
      multiply_block(sheet, matrix + row * size, in + line * sheet.across,
                     out + line * sheet.across + row * sheet.along);
    }
}

// Divides a sheet of modes by their eigenvalues. Its lines run along the last axis, and `rest` is
// the part of the axis that it does not span.
VECTOR_KERNEL static void divide(const LocalSolve *solve, Sheet sheet, const Lanes *rest,
                                 Lanes *modes) {
  const Lanes *of_line = solve->axes[0].values, *along = solve->axes[solve->dimension - 1].values;
  for (int line = 0; line < sheet.size; line++)
    for (int i = 0; i < sheet.size; i++)
      modes[line * sheet.across + i * sheet.along] /= *rest + of_line[line] + along[i];
  for (int lane = 0; lane < LANES; lane++)
    if ((*rest)[lane] + of_line[0][lane] + along[0][lane] == 0) modes[0][lane] = 0;
}

static void solve_planar(const LocalSolve *solve, LaneField data, Lanes *spare, ReadAhead *ahead) {
  const Sheet along_x = {solve->size, 1, data.row, ahead},
              along_y = {solve->size, data.row, 1, ahead};
  multiply(along_x, solve->axes[0].to_modes, data.values, spare);
  multiply(along_y, solve->axes[1].to_modes, spare, data.values);
  divide(solve, along_y, &(Lanes){0}, data.values);
  multiply(along_y, solve->axes[1].from_modes, data.values, spare);
  multiply(along_x, solve->axes[0].from_modes, spare, data.values);
}

// A sheet at a time, so that `spare` stays in the fastest cache.
static void solve_solid(const LocalSolve *solve, LaneField data, Lanes *spare, ReadAhead *ahead) {
  const int size = solve->size;
  const LocalAxis *axes = solve->axes;
  const Sheet along_x = {size, 1, data.row, ahead}, along_y = {size, data.row, 1, ahead};
  const Sheet along_z = {size, data.plane, 1, ahead};
  for (int k = 0; k < size; k++) {
    multiply(along_x, axes[0].to_modes, data.values + k * data.plane, spare);
    multiply(along_y, axes[1].to_modes, spare, data.values + k * data.plane);
  }
  for (int j = 0; j < size; j++) {
    multiply(along_z, axes[2].to_modes, data.values + j * data.row, spare);
    divide(solve, along_z, &axes[1].values[j], spare);
    multiply(along_z, axes[2].from_modes, spare, data.values + j * data.row);
  }
  for (int k = 0; k < size; k++) {
    multiply(along_y, axes[1].from_modes, data.values + k * data.plane, spare);
    multiply(along_x, axes[0].from_modes, spare, data.values + k * data.plane);
  }
}

void local_solve_apply(const LocalSolve *solve, LaneField data, Lanes *spare, ReadAhead *ahead) {
  (solve->dimension == 3 ? solve_solid : solve_planar)(solve, data, spare, ahead);
}
