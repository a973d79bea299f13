// Batches: a rank's elements, LANES at a time and in their order, which is how the step's kernels
// take them. This moves values between a batch's vectors and the arrays of a space (the element
// restriction). The last batch may have idle lanes, which are given zeros. Nothing here
// communicates.
#ifndef NEKADJ_SEM_SPACE_BATCH_H
#define NEKADJ_SEM_SPACE_BATCH_H

#include "sem/element/lanes.h"
#include "sem/element/read_ahead.h"
#include "sem/mesh/mesh.h"

typedef struct Batches Batches;

static inline LocalIndex batch_count(const Mesh *mesh) {
  return (mesh->element_count + LANES - 1) / LANES;
}

// Returns the number of a batch's lanes that hold an element.
static inline int batch_width(const Mesh *mesh, LocalIndex batch) {
  const LocalIndex left = mesh->element_count - batch * LANES;
  return left < LANES ? left : LANES;
}

// Check the pool after.
Batches *batches_create(Pool *pool, const Mesh *mesh);

// Lays nodes out at the start of the room that any kernel may use, one whole component after
// another. The room has the size of BATCH_ARRAYS components.
enum { BATCH_ARRAYS = 18 };
LaneField batch_scratch(const Batches *batches, int components);

typedef struct {
  size_t first, end;
} NodeRange;

// Returns nodes that no earlier batch has. These ranges follow one another, and those up to a
// batch's hold all its nodes. So a pass over a field can go just ahead of a kernel, and leave its
// results in the cache.
NodeRange batch_new_nodes(const Batches *batches, LocalIndex batch);

// Zeroes those nodes of a field.
void batch_clear_new_nodes(const Batches *batches, LocalIndex batch, int components, double *field);

// The queue that a batch's kernels drain. The other three add to it, and drop what another batch
// has left: any bytes, a field at the next batch's new nodes, or that batch's part of
// [element][size].
ReadAhead *batch_read_ahead(const Batches *batches);
void batch_expect(const Batches *batches, LocalIndex batch, const void *start, size_t bytes);
void batch_expect_nodes(const Batches *batches, LocalIndex batch, int components,
                        const double *field);
void batch_expect_elements(const Batches *batches, LocalIndex batch, int size, const double *array);

// Does for a batch what mesh_gather does for an element.
void batch_gather(const Batches *batches, LocalIndex batch, const double *field, LaneField nodal);

// Adds `factor` times a batch's values to a field, and uses them up. It is the transpose of
// batch_gather.
void batch_scatter_add(const Batches *batches, LocalIndex batch, double factor, LaneField nodal,
                       double *field);

// The same two for an array of [element][size], such as a pressure, and vectors of [size].
void batch_read(const Mesh *mesh, LocalIndex batch, int size, const double *array, Lanes *values);
void batch_add(const Mesh *mesh, LocalIndex batch, int size, double factor, const Lanes *values,
               double *array);

#endif
