#include "sem/element/sample.h"

// The length of an array of each stage.
typedef struct {
  ptrdiff_t pitch, nodal, planes, rows, points;
} Sizes;

static Sizes sizes_of(const AxisBasis *basis, int dimension, ptrdiff_t components, int rows) {
  const int n = basis->nodes, q = basis->points;
  const ptrdiff_t pitch = lanes_pitch(components * n * n);
  return (Sizes){pitch, dimension == 3 ? n * pitch : pitch, dimension == 3 ? q * pitch : 0,
                 components * q * n, components * rows * q};
}

size_t sample_size(const AxisBasis *basis, int dimension, int components, int rows) {
  const Sizes sizes = sizes_of(basis, dimension, components, rows);
  return sizes.nodal + 2 * sizes.planes + 3 * sizes.rows + 4 * sizes.points;
}

Sample sample_place(const AxisBasis *basis, int dimension, int components, int rows, Lanes *room) {
  const Sizes sizes = sizes_of(basis, dimension, components, rows);
  Sample sample = {.basis = basis, .along_z = basis, .dimension = dimension, .values = room};
  room += sizes.points;
  for (int i = 0; i < 3; i++, room += sizes.points) sample.slopes[i] = room;
  for (int i = 0; i < 3; i++, room += sizes.rows) sample.rows[i] = room;
  for (int i = 0; i < 2; i++, room += sizes.planes) sample.planes[i] = room;
  sample.nodal = (LaneField){room, components, basis->nodes, (ptrdiff_t)components * basis->nodes,
                             sizes.pitch};
  return sample;
}
