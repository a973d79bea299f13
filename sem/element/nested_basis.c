// Mirrored pairs are counted from the ends. Functions 2 j and 2 j + 1 are one at the lower node of
// pair j, and one and minus one at its upper. An odd count has a last function for a node at zero.
#include "sem/element/nested_basis.h"

// The pair of points that a pair of nodes is.
SPECIALIZED int point_pair(int node_pair) {
  return node_pair + (node_pair + 1) / 2;
}

SPECIALIZED bool holds_nodes(int nodes, int pair) {
  return pair % 3 != 1 && pair <= point_pair(nodes / 2 - 1);
}

typedef double Lagrange(int count, const double *nodes, int index, double x);

// [pair of points][function], at the lower point.
static const Factor *tabulate(Pool *pool, const Rule *nodes, const Rule *points, Lagrange *of) {
  const int n = nodes->count, pairs = (points->count + 1) / 2;
  Factor *factors = pool_take(pool, (size_t)pairs * n, sizeof *factors);
  for (int p = 0; factors && p < pairs; p++)
    for (int f = 0; f < n; f++) {
      const int low = f / 2, high = n - 1 - low;
      const double near = of(n, nodes->points, low, points->points[p]);
      const double far = low == high ? 0 : of(n, nodes->points, high, points->points[p]);
      factors[p * n + f] = (Factor){0} + (f % 2 ? near - far : near + far);
    }
  return factors;
}

const NestedBasis *nested_basis_create(Pool *pool, int nodes) {
  const Rule lobatto = rule_lobatto(nodes), points = rule_gauss(nested_point_count(nodes));
  Rule nested = {.count = nodes};
  for (int pair = 0; pair < nodes / 2; pair++) {
    nested.points[pair] = points.points[point_pair(pair)];
    nested.points[nodes - 1 - pair] = -nested.points[pair];
  }
  NestedBasis *self = pool_take(pool, 1, sizeof *self);
  double *to_nodes = pool_doubles(pool, (size_t)nodes * nodes);
  if (!self || !to_nodes) return NULL;
  for (int node = 0; node < nodes; node++)
    for (int f = 0; f < nodes; f++) {
      const double near = lagrange_value(nodes, lobatto.points, node, nested.points[f / 2]);
      const double far = lagrange_value(nodes, lobatto.points, node, -nested.points[f / 2]);
      to_nodes[node * nodes + f] = (f % 2 ? near - far : near + far) / 2;
    }
  const FoldedMatrices matrices = {tabulate(pool, &nested, &points, lagrange_value),
                                   tabulate(pool, &nested, &points, lagrange_slope)};
  *self = (NestedBasis){{nodes, points.count, matrices, NULL}, to_nodes};
  return self;
}

// Adds a line's products with the functions' values, or with their slopes, which have the other
// parity. The values at the nodes need none.
SPECIALIZED void collect(int nodes, bool slopes, const Factor *row, const Lanes *line,
                         ptrdiff_t along, Lanes *sums) {
  const int points = nested_point_count(nodes);
  UNROLLED for (int p = 0; p < points / 2; p++, row += nodes) {
    if (!slopes && holds_nodes(nodes, p)) continue;
    const Lanes low = lanes_load(line + p * along);
    const Lanes high = lanes_load(line + (points - 1 - p) * along);
    const Lanes parts[2] = {low + high, low - high};
    UNROLLED for (int f = 0; f < nodes; f++) sums[f] += row[f] * parts[(f + slopes) % 2];
  }
  if (points % 2 == 0) return;
  const Lanes middle = lanes_load(line + points / 2 * along);
  UNROLLED for (int f = slopes; f < nodes; f += 2) sums[f] += row[f] * middle;
}

SPECIALIZED void transpose(int nodes, FoldedMatrices matrices, LineSet lines, Lanes *nodal,
                           const Lanes *values, const Lanes *slopes) {
  const int points = nested_point_count(nodes);
  const ptrdiff_t along = lines.points.along;
  for (int line = 0; line < lines.count; line++, nodal += lines.nodes.across) {
    const ptrdiff_t at = line * lines.points.across;
    Lanes sums[MOST_AXIS_NODES];
    UNROLLED for (int f = 0; f < nodes; f++) sums[f] = (Lanes){0};
    UNROLLED for (int pair = 0; pair < nodes / 2; pair++) {
      if (!values) continue;
      const Lanes low = lanes_load(values + at + point_pair(pair) * along);
      const Lanes high = lanes_load(values + at + (points - 1 - point_pair(pair)) * along);
      sums[2 * pair] = low + high;
      sums[2 * pair + 1] = low - high;
    }
    if (values) collect(nodes, false, matrices.values, values + at, along, sums);
    if (slopes) collect(nodes, true, matrices.slopes, slopes + at, along, sums);
    UNROLLED for (int f = 0; f < nodes; f++) nodal[f * lines.nodes.along] = sums[f];
  }
}

#define DEFINE_KERNEL(n)                                                                           \
  VECTOR_KERNEL static void transpose_##n(const AxisBasis *basis, const LineSet *lines,            \
                                          Lanes *nodal, Lanes *values, Lanes *slopes) {            \
    transpose(n, basis->matrices, *lines, nodal, values, slopes);                                  \
  }
#define LIST_KERNEL(n) [n] = transpose_##n,

EACH_AXIS_LENGTH(DEFINE_KERNEL)

static AxisPass *const KERNELS[MOST_AXIS_NODES + 1] = {EACH_AXIS_LENGTH(LIST_KERNEL)};

void nested_transpose(const AxisBasis *basis, const LineSet *lines, Lanes *nodal, Lanes *values,
                      Lanes *slopes) {
  KERNELS[basis->nodes](basis, lines, nodal, values, slopes);
}

VECTOR_KERNEL static void convert_line(const NestedBasis *basis, Lanes *line, ptrdiff_t along) {
  const int n = basis->axis.nodes;
  Lanes integrals[MOST_AXIS_NODES];
  for (int f = 0; f < n; f++) integrals[f] = line[f * along];
  for (int node = 0; node < n; node++) {
    Lanes sum = {0};
    for (int f = 0; f < n; f++) sum += basis->to_nodes[node * n + f] * integrals[f];
    line[node * along] = sum;
  }
}

void nested_to_nodes(const NestedBasis *basis, int dimension, LaneField integrals) {
  const int n = basis->axis.nodes;
  const ptrdiff_t strides[3] = {1, integrals.row, integrals.plane};
  for (int c = 0; c < integrals.components; c++)
    for (int axis = 0; axis < dimension; axis++)
      for (int line = 0; line < (dimension == 3 ? n * n : n); line++)
        convert_line(basis,
                     lanes_at(integrals, c, 0) + line % n * strides[axis == 0] +
                         line / n * strides[axis == 2 ? 1 : 2],
                     strides[axis]);
}
