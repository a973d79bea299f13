// Union-find, or disjoint sets as trees: each item has a parent, and a root is its own. It finds
// the pieces of an input mesh, the points that its elements share, and the clusters of a nested
// dissection.
#ifndef NEKADJ_SEM_MESH_INPUT_UNION_FIND_H
#define NEKADJ_SEM_MESH_INPUT_UNION_FIND_H

// Puts each item in a set of its own.
static inline void union_find_init(int count, int *parents) {
  for (int item = 0; item < count; item++) parents[item] = item;
}

// Returns the lowest item of an item's set, and shortens the path to it on the way.
static inline int union_find_root(int *parents, int item) {
  for (; parents[item] != item; item = parents[item]) parents[item] = parents[parents[item]];
  return item;
}

// Merges the sets of two items.
static inline void union_find_unite(int *parents, int first, int second) {
  const int a = union_find_root(parents, first), b = union_find_root(parents, second);
  parents[a > b ? a : b] = a > b ? b : a;
}

#endif
