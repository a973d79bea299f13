// Index arithmetic in a tensor-product lattice of points, such as an element's nodes, for meshes,
// bases and field files. x runs fastest. Side 2 * axis is at an axis's lower end, and the next side
// is at its upper end.
#ifndef NEKADJ_SEM_ELEMENT_LATTICE_H
#define NEKADJ_SEM_ELEMENT_LATTICE_H

// Returns the distance in memory between neighbors along an axis, with `count` points on each axis.
// Past the last axis, this is the number of points.
static inline int lattice_stride(int count, int axis) {
  int stride = 1;
  for (int faster = 0; faster < axis; faster++) stride *= count;
  return stride;
}

// Returns the number of points across the axes from `first` to before `end`.
static inline int lattice_span(const int extents[3], int first, int end) {
  int product = 1;
  for (int axis = 0; axis < 3; axis++)
    if (axis >= first && axis < end) product *= extents[axis];
  return product;
}

// Finds a point's index along each axis.
static inline void lattice_split(int point, const int extents[3], int index[3]) {
  for (int axis = 0; axis < 3; axis++) {
    index[axis] = point % extents[axis];
    point /= extents[axis];
  }
}

// Returns the index of a point on a side. u and v run along the other axes, in order, after `turn`
// has flipped u (bit 0), flipped v (bit 1) and swapped the two (bit 2).
static inline int lattice_side_point(int count, int side, int turn, int u, int v) {
  const int axis = side / 2;
  const int along[2] = {turn & 1 ? count - 1 - u : u, turn & 2 ? count - 1 - v : v};
  return side % 2 * (count - 1) * lattice_stride(count, axis) +
         along[turn / 4] * lattice_stride(count, axis == 0) +
         along[1 - turn / 4] * lattice_stride(count, axis == 2 ? 1 : 2);
}

#endif
