// Mirrored pairs are counted from the ends. Functions 2 j and 2 j + 1 are one at the lower node of
// pair j, and one and minus one at its upper. An odd count has a last function for a node at zero.
#include "sem/element/nested_basis.h"

// The pair of points that a pair of nodes is.
SPECIALIZED int point_pair(int pair) {
  return pair + (pair + 1) / 2;
}

// The inverse of that.
SPECIALIZED int node_pair(int pair) {
  return pair - (pair + 1) / 3;
}

SPECIALIZED bool holds_nodes(int nodes, int pair) {
  return pair % 3 != 1 && pair <= point_pair(nodes / 2 - 1);
}

typedef enum { VALUES, SLOPES, CHANGE } Matrix;

typedef double Lagrange(int count, const double *nodes, int index, double x);

// [pair of points][function], at the lower point. A function's scale makes it one at its own node.
static const Factor *tabulate(Pool *pool, const Rule *nodes, const Rule *points, Lagrange *of) {
  const int n = nodes->count, pairs = (points->count + 1) / 2;
  Factor *factors = pool_take(pool, (size_t)pairs * n, sizeof *factors);
  for (int p = 0; factors && p < pairs; p++)
    for (int f = 0; f < n; f++) {
      const int low = f / 2, high = n - 1 - low;
      const double near = of(n, nodes->points, low, points->points[p]);
      const double far = low == high ? 0 : of(n, nodes->points, high, points->points[p]);
      const double scale = points->weights[p] / nodes->weights[low];
      factors[p * n + f] = (Factor){0} + scale * (f % 2 ? near - far : near + far);
    }
  return factors;
}

static const Factor *tabulate_change(Pool *pool, const Rule *nested) {
  const int n = nested->count, pairs = (n + 1) / 2;
  const Rule lobatto = rule_lobatto(n);
  Factor *factors = pool_take(pool, (size_t)pairs * n, sizeof *factors);
  for (int node = 0; factors && node < pairs; node++)
    for (int f = 0; f < n; f++) {
      const double near = lagrange_value(n, lobatto.points, node, nested->points[f / 2]);
      const double far = lagrange_value(n, lobatto.points, node, -nested->points[f / 2]);
      factors[node * n + f] =
          (Factor){0} + nested->weights[f / 2] * (f % 2 ? near - far : near + far) / 2;
    }
  return factors;
}

const NestedBasis *nested_basis_create(Pool *pool, int nodes, bool weighted) {
  Rule points = rule_gauss(nested_point_count(nodes)), nested = {.count = nodes};
  for (int p = 0; !weighted && p < points.count; p++) points.weights[p] = 1;
  nested.weights[nodes / 2] = 1; // for any node at zero
  for (int pair = 0; pair < nodes / 2; pair++) {
    nested.points[pair] = points.points[point_pair(pair)];
    nested.points[nodes - 1 - pair] = -nested.points[pair];
    nested.weights[pair] = points.weights[point_pair(pair)];
  }
  NestedBasis *self = pool_take(pool, 1, sizeof *self);
  if (!self) return NULL;
  const FoldedMatrices matrices = {tabulate(pool, &nested, &points, lagrange_value),
                                   tabulate(pool, &nested, &points, lagrange_slope)};
  *self = (NestedBasis){{nodes, points.count, matrices, NULL}, tabulate_change(pool, &nested)};
  return self;
}

// Sets a mirrored pair of entries from their even and odd parts.
SPECIALIZED void unfold(Lanes even, Lanes odd, int count, int pair, Lanes *line, ptrdiff_t along) {
  line[pair * along] = even + odd;
  line[(count - 1 - pair) * along] = even - odd;
}

// The sum over the functions of one parity.
SPECIALIZED Lanes combine(int nodes, int parity, const Factor *row, const Lanes *coefficients) {
  Lanes sum = row[parity] * coefficients[parity];
  UNROLLED for (int f = parity + 2; f < nodes; f += 2) sum += row[f] * coefficients[f];
  return sum;
}

// Sets a line of `count` entries from a matrix. That of the slopes swaps the parities.
SPECIALIZED void spread(int nodes, int count, Matrix kind, const Factor *row,
                        const Lanes *coefficients, Lanes *line, ptrdiff_t along) {
  const bool swaps = kind == SLOPES;
  const int pairs = count / 2;
  UNROLLED for (int p = 0; p < pairs; p++, row += nodes) {
    if (kind == VALUES && holds_nodes(nodes, p))
      unfold(coefficients[2 * node_pair(p)], coefficients[2 * node_pair(p) + 1], count, p, line,
             along);
    else
      unfold(combine(nodes, swaps, row, coefficients), combine(nodes, !swaps, row, coefficients),
             count, p, line, along);
  }
  if (count % 2) line[pairs * along] = combine(nodes, swaps, row, coefficients);
}

// The transpose of that, which adds to the sums unless they are `unset`.
SPECIALIZED void collect(int nodes, int count, Matrix kind, const Factor *row, const Lanes *line,
                         ptrdiff_t along, bool unset, Lanes *sums) {
  const bool swaps = kind == SLOPES;
  const int pairs = count / 2;
  bool set[MOST_AXIS_NODES];
  UNROLLED for (int f = 0; f < nodes; f++) set[f] = !unset;
  UNROLLED for (int round = 0; round < 2; round++) {
    UNROLLED for (int p = 0; p < pairs; p++) {
      const bool nested = kind == VALUES && holds_nodes(nodes, p);
      if (nested != (round == 0)) continue;
      const Lanes low = lanes_load(line + p * along),
                  high = lanes_load(line + (count - 1 - p) * along);
      const Lanes parts[2] = {low + high, low - high};
      UNROLLED for (int f = 0; f < nodes; f++) {
        if (nested && f / 2 != node_pair(p)) continue;
        const Lanes term = nested ? parts[f % 2] : row[p * nodes + f] * parts[(f + swaps) % 2];
        sums[f] = set[f] ? sums[f] + term : term;
        set[f] = true;
      }
    }
  }
  if (count % 2 == 0) return;
  const Lanes middle = lanes_load(line + pairs * along);
  UNROLLED for (int f = swaps; f < nodes; f += 2) sums[f] += row[pairs * nodes + f] * middle;
}

SPECIALIZED void load_line(int nodes, const Lanes *line, ptrdiff_t along, Lanes *entries) {
  UNROLLED for (int f = 0; f < nodes; f++) entries[f] = lanes_load(line + f * along);
}

SPECIALIZED void store_line(int nodes, const Lanes *entries, Lanes *line, ptrdiff_t along) {
  UNROLLED for (int f = 0; f < nodes; f++) line[f * along] = entries[f];
}

SPECIALIZED void pass_lines(int nodes, bool transposed, FoldedMatrices matrices, LineSet lines,
                            Lanes *first, Lanes *values, Lanes *slopes) {
  const int points = nested_point_count(nodes);
  const ptrdiff_t along = lines.points.along;
  for (int line = 0; line < lines.count; line++) {
    const ptrdiff_t at = lanes_line_offset(line, lines.points.across);
    Lanes *nodal = first + lanes_line_offset(line, lines.nodes.across);
    Lanes own[MOST_AXIS_NODES];
    read_ahead(lines.ahead, points * (ptrdiff_t)sizeof(Lanes) / 2);
    if (!transposed) {
      load_line(nodes, nodal, lines.nodes.along, own);
      if (values) spread(nodes, points, VALUES, matrices.values, own, values + at, along);
      if (slopes) spread(nodes, points, SLOPES, matrices.slopes, own, slopes + at, along);
      continue;
    }
    if (values) {
      collect(nodes, points, VALUES, matrices.values, values + at, along, true, own);
      if (slopes) collect(nodes, points, SLOPES, matrices.slopes, slopes + at, along, false, own);
    } else {
      collect(nodes, points, SLOPES, matrices.slopes, slopes + at, along, true, own);
    }
    store_line(nodes, own, nodal, lines.nodes.along);
  }
}

// Takes the pass if it is along x, or along y with three components.
SPECIALIZED bool pass_usual(int nodes, bool transposed, FoldedMatrices matrices, LineSet lines,
                            Lanes *nodal, Lanes *values, Lanes *slopes) {
  const ptrdiff_t row = 3 * (ptrdiff_t)nodes;
  if (axis_has_stride(lines, 1))
    pass_lines(nodes, transposed, matrices, axis_with_stride(lines, 1), nodal, values, slopes);
  else if (axis_has_stride(lines, row))
    pass_lines(nodes, transposed, matrices, axis_with_stride(lines, row), nodal, values, slopes);
  else
    return false;
  return true;
}

// Changes the basis of so many lines, in place.
SPECIALIZED void change(int nodes, bool to_nodes, const Factor *matrix, int count,
                        LineStrides strides, Lanes *first) {
  for (int index = 0; index < count; index++) {
    Lanes *line = first + lanes_line_offset(index, strides.across);
    Lanes own[MOST_AXIS_NODES];
    if (to_nodes) {
      load_line(nodes, line, strides.along, own);
      spread(nodes, nodes, CHANGE, matrix, own, line, strides.along);
    } else {
      collect(nodes, nodes, CHANGE, matrix, line, strides.along, true, own);
      store_line(nodes, own, line, strides.along);
    }
  }
}

#define DEFINE_PASS(name, n, transposed)                                                           \
  VECTOR_KERNEL static void name##_##n(const AxisBasis *basis, const LineSet *lines, Lanes *nodal, \
                                       Lanes *values, Lanes *slopes) {                             \
    if ((n) > MOST_SHORT_NODES ||                                                                  \
        !pass_usual(n, transposed, basis->matrices, *lines, nodal, values, slopes))                \
      pass_lines(n, transposed, basis->matrices, *lines, nodal, values, slopes);                   \
  }
#define DEFINE_KERNELS(n)                                                                          \
  DEFINE_PASS(evaluate, n, false)                                                                  \
  DEFINE_PASS(transpose, n, true)                                                                  \
  VECTOR_KERNEL static void change_##n(bool to_nodes, const Factor *matrix, int count,             \
                                       LineStrides strides, Lanes *lines) {                        \
    if (to_nodes)                                                                                  \
      change(n, true, matrix, count, strides, lines);                                              \
    else                                                                                           \
      change(n, false, matrix, count, strides, lines);                                             \
  }
#define LIST_KERNELS(n) [n] = {evaluate_##n, transpose_##n, change_##n},

EACH_AXIS_LENGTH(DEFINE_KERNELS)

static const struct {
  AxisPass *evaluate, *transpose;
  void (*change)(bool to_nodes, const Factor *matrix, int count, LineStrides strides, Lanes *lines);
} KERNELS[MOST_AXIS_NODES + 1] = {EACH_AXIS_LENGTH(LIST_KERNELS)};

void nested_evaluate(const AxisBasis *basis, const LineSet *lines, Lanes *nodal, Lanes *values,
                     Lanes *slopes) {
  KERNELS[basis->nodes].evaluate(basis, lines, nodal, values, slopes);
}

void nested_transpose(const AxisBasis *basis, const LineSet *lines, Lanes *nodal, Lanes *values,
                      Lanes *slopes) {
  KERNELS[basis->nodes].transpose(basis, lines, nodal, values, slopes);
}

static void change_planes(const NestedBasis *basis, bool to_nodes, int planes, LaneField field) {
  const int n = basis->axis.nodes;
  const LineStrides strides[2] = {{1, n}, {field.row, 1}};
  for (int plane = 0; plane < planes; plane++)
    for (int axis = 0; axis < 2; axis++)
      KERNELS[n].change(to_nodes, basis->change, (int)field.row, strides[axis],
                        lanes_at(field, 0, plane));
}

void nested_from_nodes(const NestedBasis *basis, int planes, LaneField field) {
  change_planes(basis, false, planes, field);
}

void nested_to_nodes(const NestedBasis *basis, int planes, LaneField field) {
  change_planes(basis, true, planes, field);
}

void nested_to_planes(const NestedBasis *basis, LaneField field) {
  const int n = basis->axis.nodes;
  KERNELS[n].change(true, basis->change, n * (int)field.row, (LineStrides){field.plane, 1},
                    field.values);
}
