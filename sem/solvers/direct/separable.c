#include "sem/solvers/direct/separable.h"

#include <string.h>

#include "base/parallel.h"
#include "sem/element/lattice.h"

static void make_room(Separable *separable) {
  const int *extents = separable->extents;
  const size_t size = (size_t)extents[0] * extents[1] * extents[2];
  if (size > separable->work_size) separable->work_size = size;
}

// `shared` is the axis of the stage before.
static void plan_stage(Separable *separable, Pool *pool, SeparableAxis along, int axis,
                       int shared) {
  Stage *stage = &separable->stages[separable->stage_count++];
  int *extents = separable->extents;
  const int ranks = parallel_size(along.ranks);
  stage->divided = ranks > 1;
  if (stage->divided) {
    stage->transpose =
        transpose_plan(pool, along.ranks, extents, axis, along.modes->row_starts, shared);
    separable->values[shared] +=
        parallel_share_start(extents[shared], ranks, parallel_rank(along.ranks));
    memcpy(extents, stage->transpose.after.extents, sizeof separable->extents);
    make_room(separable);
  }
  stage->transform = transform_plan(pool, along.modes, lattice_span(extents, axis + 1, 3),
                                    lattice_span(extents, 0, axis));
  separable->values[axis] = along.modes->values;
  extents[axis] = along.modes->count;
  make_room(separable);
}

static void plan_slab(Separable *separable, Pool *pool, SeparableAxis along, int axis) {
  const int outer = lattice_span(separable->extents, axis + 1, 3),
            inner = lattice_span(separable->extents, 0, axis);
  int extents[3], index[3];
  for (int other = 0; other < 3; other++)
    extents[other] = other == axis ? 1 : separable->extents[other];
  double *across = pool_doubles(pool, (size_t)outer * inner);
  for (int line = 0; across && line < outer * inner; line++) {
    lattice_split(line, extents, index);
    for (int other = 0; other < 3; other++)
      if (separable->values[other]) across[line] += separable->values[other][index[other]];
  }
  separable->last_axis = slab_plan(pool, along.slab, along.kind, outer, inner, across);
  if (separable->last_axis.spare_size > separable->work_size)
    separable->work_size = separable->last_axis.spare_size;
}

Separable separable_plan(Pool *pool, int dimension, const SeparableAxis axes[3]) {
  Separable separable = {.extents = {1, 1, 1}};
  for (int axis = 0; axis < dimension; axis++) {
    const SeparableAxis along = axes[axis];
    const int rank = parallel_rank(along.ranks), *starts = along.modes->row_starts;
    separable.extents[axis] = along.slab ? along.slab->rows : starts[rank + 1] - starts[rank];
  }
  // Undivided axes come first, so that each transpose can share out the modes of the axis before
  // it.
  for (int divided = 0, before = 0; divided < 2; divided++)
    for (int axis = 0; axis < dimension; axis++) {
      if ((parallel_size(axes[axis].ranks) > 1) != divided) continue;
      if (axes[axis].slab)
        plan_slab(&separable, pool, axes[axis], axis);
      else
        plan_stage(&separable, pool, axes[axis], axis, before);
      before = axis;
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
  const Stage *first = separable->stages, *end = first + separable->stage_count;
  Buffers buffers = {work[0], work[1]};
  transform_to_modes(&first->transform, in, buffers.data);
  for (const Stage *stage = first + 1; stage < end; stage++) {
    if (stage->divided) transpose_forward(&stage->transpose, profiler, &buffers);
    transform_to_modes(&stage->transform, buffers.data, buffers.spare);
    buffers_swap(&buffers);
  }
  if (separable->last_axis.slab)
    slab_solve(&separable->last_axis, shift, scale, profiler, &buffers);
  else
    divide(separable, shift, scale, buffers.data);
  for (const Stage *stage = end - 1; stage > first; stage--) {
    transform_to_points(&stage->transform, buffers.data, buffers.spare);
    buffers_swap(&buffers);
    if (stage->divided) transpose_backward(&stage->transpose, profiler, &buffers);
  }
  transform_to_points(&first->transform, buffers.data, out);
}
