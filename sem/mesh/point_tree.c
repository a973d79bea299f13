// The root of any range of nodes is its middle one, which splits it along its longest axis.
#include "sem/mesh/point_tree.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

typedef struct PointTreeNode {
  int point, axis;
  double position; // of the point along the axis
} Node;

static int by_position(const void *a, const void *b) {
  const double first = ((const Node *)a)->position, second = ((const Node *)b)->position;
  return (first > second) - (first < second);
}

static int longest_axis(const PointTree *tree, const Node *nodes, int count) {
  int longest = 0;
  double extent = 0;
  for (int axis = 0; axis < tree->dimension; axis++) {
    double lowest = INFINITY, highest = -INFINITY;
    for (int i = 0; i < count; i++) {
      lowest = fmin(lowest, tree->points[3 * nodes[i].point + axis]);
      highest = fmax(highest, tree->points[3 * nodes[i].point + axis]);
    }
    if (highest - lowest > extent) longest = axis;
    extent = fmax(extent, highest - lowest);
  }
  return longest;
}

typedef struct {
  int first, count;
} Range;

// The ranges still to visit. Each halving leaves one waiting, so an int's bits are enough.
typedef struct {
  int count;
  Range ranges[sizeof(int) * CHAR_BIT];
} Stack;

static void push(Stack *stack, Range range) {
  if (range.count > 0) stack->ranges[stack->count++] = range;
}

static Range lower_half(Range range) {
  return (Range){range.first, range.count / 2};
}

static Range upper_half(Range range) {
  return (Range){range.first + range.count / 2 + 1, (range.count - 1) / 2};
}

PointTree point_tree_create(Pool *pool, int dimension, int count, const double *points) {
  const PointTree tree = {dimension, count, points, pool_take(pool, count, sizeof(Node))};
  if (!tree.nodes) return tree;
  for (int i = 0; i < count; i++) tree.nodes[i].point = i;
  Stack stack = {0};
  for (push(&stack, (Range){0, count}); stack.count > 0;) {
    const Range range = stack.ranges[--stack.count];
    Node *nodes = tree.nodes + range.first;
    const int axis = longest_axis(&tree, nodes, range.count);
    for (int i = 0; i < range.count; i++)
      nodes[i] = (Node){nodes[i].point, axis, points[3 * nodes[i].point + axis]};
    qsort(nodes, (size_t)range.count, sizeof *nodes, by_position);
    push(&stack, lower_half(range));
    push(&stack, upper_half(range));
  }
  return tree;
}

int point_tree_find(const PointTree *tree, const double low[3], const double high[3], int *found) {
  int listed = 0;
  Stack stack = {0};
  for (push(&stack, (Range){0, tree->count}); stack.count > 0;) {
    const Range range = stack.ranges[--stack.count];
    const Node *root = &tree->nodes[range.first + range.count / 2];
    const double *point = tree->points + 3 * root->point;
    bool inside = true;
    for (int axis = 0; axis < tree->dimension; axis++)
      inside &= low[axis] <= point[axis] && point[axis] <= high[axis];
    if (inside) found[listed++] = root->point;
    if (low[root->axis] <= root->position) push(&stack, lower_half(range));
    if (high[root->axis] >= root->position) push(&stack, upper_half(range));
  }
  return listed;
}
