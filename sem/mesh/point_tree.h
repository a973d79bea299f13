// A k-d tree, which finds the points that lie in a box. Probes and transfers use it to find those
// that are near an element. Nothing here communicates.
#ifndef NEKADJ_SEM_MESH_POINT_TREE_H
#define NEKADJ_SEM_MESH_POINT_TREE_H

#include "base/pool.h"

typedef struct {
  int dimension, count;
  const double *points; // [point][3]
  struct PointTreeNode *nodes;
} PointTree;

// Builds the tree in the pool, which the caller checks. The points must outlive it.
PointTree point_tree_create(Pool *pool, int dimension, int count, const double *points);

// Lists the points in the closed box, in no order, and returns their number. `found` has room for
// all points.
int point_tree_find(const PointTree *tree, const double low[3], const double high[3], int *found);

#endif
