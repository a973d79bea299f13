#include "sem/separable.h"

#include <string.h>

#include "base/parallel.h"

static void make_room(Separable *separable) {
  const int *extents = separable->extents;
  const size_t size = (size_t)extents[0] * extents[1] * extents[2];
  if (size > separable->work_size) separable->work_size = size;
}

// Undivided axes come first, so that each transpose can share out the modes of the axis before it.
static void order_axes(int dimension, const MPI_Comm lines[3], int order[3]) {
  int count = 0;
  for (int divided = 0; divided < 2; divided++)
    for (int axis = 0; axis < dimension; axis++)
      if ((parallel_size(lines[axis]) > 1) == divided) order[count++] = axis;
}

Separable separable_plan(Pool *pool, int dimension, const MPI_Comm lines[3],
                         const Modes *const modes[3]) {
  Separable separable = {.dimension = dimension, .extents = {1, 1, 1}};
  int *extents = separable.extents, order[3] = {0};
  order_axes(dimension, lines, order);
  for (int axis = 0; axis < dimension; axis++) {
    const int *start = modes[axis]->row_starts + parallel_rank(lines[axis]);
    extents[axis] = start[1] - start[0];
    separable.values[axis] = modes[axis]->values;
  }
  for (int s = 0; s < dimension; s++) {
    const int axis = order[s];
    Stage *stage = &separable.stages[s];
    stage->divided = s > 0 && parallel_size(lines[axis]) > 1;
    if (stage->divided) {
      const int shared = order[s - 1];
      stage->transpose =
          transpose_plan(pool, lines[axis], extents, axis, modes[axis]->row_starts, shared);
      separable.values[shared] += parallel_share_start(extents[shared], parallel_size(lines[axis]),
                                                       parallel_rank(lines[axis]));
      memcpy(extents, stage->transpose.after.extents, sizeof separable.extents);
      make_room(&separable);
    }
    int outer = 1, inner = 1;
    for (int other = 0; other < 3; other++) {
      if (other < axis) inner *= extents[other];
      if (other > axis) outer *= extents[other];
    }
    stage->transform = transform_plan(pool, modes[axis], outer, inner);
    extents[axis] = modes[axis]->count;
    make_room(&separable);
  }
  return separable;
}

static void divide(const Separable *separable, double shift, double scale, double *restrict data) {
  const double *const *values = separable->values;
  const double *restrict along_x = values[0];
  const int *extents = separable->extents, count = extents[0];
  for (int k = 0; k < extents[2]; k++)
    for (int j = 0; j < extents[1]; j++, data += count) {
      const double rest = shift + scale * (values[1][j] + (values[2] ? values[2][k] : 0));
      const int dropped = count > 0 && rest + scale * along_x[0] == 0;
      if (dropped) data[0] = 0;
      for (int i = dropped; i < count; i++) data[i] /= rest + scale * along_x[i];
    }
}

void separable_solve(const Separable *separable, double shift, double scale, const double *in,
                     double *out, double *const work[2], Profiler *profiler) {
  const Stage *first = separable->stages, *end = first + separable->dimension;
  Buffers buffers = {work[0], work[1]};
  transform_to_modes(&first->transform, in, buffers.data);
  for (const Stage *stage = first + 1; stage < end; stage++) {
    if (stage->divided) transpose_forward(&stage->transpose, profiler, &buffers);
    transform_to_modes(&stage->transform, buffers.data, buffers.spare);
    buffers_swap(&buffers);
  }
  divide(separable, shift, scale, buffers.data);
  for (const Stage *stage = end - 1; stage > first; stage--) {
    transform_to_points(&stage->transform, buffers.data, buffers.spare);
    buffers_swap(&buffers);
    if (stage->divided) transpose_backward(&stage->transpose, profiler, &buffers);
  }
  transform_to_points(&first->transform, buffers.data, out);
}
