#include "sem/solvers/direct/transpose.h"

#include <string.h>

#include "base/parallel.h"
#include "sem/element/lattice.h"

static void count_pieces(Cut *cut, Pool *pool, int ranks) {
  const int slice =
      lattice_span(cut->extents, 0, cut->axis) * lattice_span(cut->extents, cut->axis + 1, 3);
  cut->counts = pool_take(pool, ranks, sizeof(int));
  cut->offsets = pool_take(pool, ranks, sizeof(int));
  for (int rank = 0; cut->counts && cut->offsets && rank < ranks; rank++) {
    cut->offsets[rank] = slice * cut->starts[rank];
    cut->counts[rank] = slice * (cut->starts[rank + 1] - cut->starts[rank]);
  }
}

Transpose transpose_plan(Pool *pool, MPI_Comm comm, const int extents[3], int gathered, int *starts,
                         int shared) {
  const int ranks = parallel_size(comm), rank = parallel_rank(comm);
  int *shares = pool_take(pool, ranks + 1, sizeof *shares);
  Transpose transpose = {comm, ranks, .before = {.axis = shared, .starts = shares},
                         .after = {.axis = gathered, .starts = starts}};
  if (!shares) return transpose;
  for (int r = 0; r <= ranks; r++) shares[r] = (int)parallel_share_start(extents[shared], ranks, r);
  memcpy(transpose.before.extents, extents, sizeof transpose.before.extents);
  memcpy(transpose.after.extents, extents, sizeof transpose.after.extents);
  transpose.after.extents[gathered] = starts[ranks];
  transpose.after.extents[shared] = shares[rank + 1] - shares[rank];
  count_pieces(&transpose.before, pool, ranks);
  count_pieces(&transpose.after, pool, ranks);
  return transpose;
}

// Moves between the array's own order and one piece after another.
static void reorder(const Cut *cut, int ranks, bool packing, Buffers *buffers) {
  const size_t inner = lattice_span(cut->extents, 0, cut->axis);
  const size_t outer = lattice_span(cut->extents, cut->axis + 1, 3);
  if (outer == 1) return;
  for (int rank = 0; rank < ranks; rank++) {
    const size_t run = inner * (cut->starts[rank + 1] - cut->starts[rank]);
    for (size_t o = 0; o < outer; o++) {
      const size_t in_array = (o * cut->extents[cut->axis] + cut->starts[rank]) * inner;
      const size_t in_pieces = cut->offsets[rank] + o * run;
      memcpy(buffers->spare + (packing ? in_pieces : in_array),
             buffers->data + (packing ? in_array : in_pieces), run * sizeof(double));
    }
  }
  buffers_swap(buffers);
}

static void trade(const Transpose *transpose, Profiler *profiler, const Cut *from, const Cut *to,
                  Buffers *buffers) {
  reorder(from, transpose->ranks, true, buffers);
  for (int rank = 0; profiler && rank < transpose->ranks; rank++)
    if (rank != parallel_rank(transpose->comm))
      profiler_count(profiler, "message bytes", 8.0 * from->counts[rank]);
  const int timer = profiler_enter(profiler, "MPI_Alltoallv");
  MPI_Alltoallv(buffers->data, from->counts, from->offsets, MPI_DOUBLE, buffers->spare, to->counts,
                to->offsets, MPI_DOUBLE, transpose->comm);
  profiler_leave(profiler, timer);
  buffers_swap(buffers);
  reorder(to, transpose->ranks, false, buffers);
}

void transpose_forward(const Transpose *transpose, Profiler *profiler, Buffers *buffers) {
  trade(transpose, profiler, &transpose->before, &transpose->after, buffers);
}

void transpose_backward(const Transpose *transpose, Profiler *profiler, Buffers *buffers) {
  trade(transpose, profiler, &transpose->after, &transpose->before, buffers);
}
