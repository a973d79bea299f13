// A line's nodes stay in registers while its points stream past. There they are folded: the sum and
// the difference of each mirrored pair, and last any middle node. Registers cannot be indexed, so
// the compiler makes a copy of the two kernels for each number of nodes.
#include "sem/element/axis_basis.h"

// AVX-512 has the registers for two lines to share each factor.
#ifdef __AVX512F__
enum { MOST_PAIRED_NODES = 13 };
#else
enum { MOST_PAIRED_NODES = 0 };
#endif

// For each mirrored pair of points, and then any middle one, the factors of the folded nodes.
static const Factor *fold(Pool *pool, const AxisBasis *basis, const double *matrix) {
  const int n = basis->nodes, pairs = (basis->points + 1) / 2;
  Factor *factors = matrix ? pool_take(pool, (size_t)pairs * n, sizeof *factors) : NULL;
  for (int p = 0; factors && p < pairs; p++)
    for (int part = 0; part < n; part++) {
      const double near = matrix[p * n + part / 2], far = matrix[p * n + n - 1 - part / 2];
      factors[p * n + part] = (Factor){0} + (part % 2 ? near - far : near + far) / 2;
    }
  return factors;
}

AxisBasis *axis_basis_of_matrices(Pool *pool, int nodes, int points, const double *values,
                                  const double *slopes) {
  AxisBasis *basis = pool_take(pool, 1, sizeof *basis);
  if (!basis) return NULL;
  *basis = (AxisBasis){.nodes = nodes, .points = points};
  basis->matrices = (FoldedMatrices){fold(pool, basis, values), fold(pool, basis, slopes)};
  return basis;
}

const AxisBasis *axis_basis_create(Pool *pool, const Rule *nodes, const Rule *points,
                                   bool weighted) {
  const int n = nodes->count;
  double values[MAX_RULE_POINTS * MOST_AXIS_NODES] = {0};
  double slopes[MAX_RULE_POINTS * MOST_AXIS_NODES] = {0};
  for (int p = 0; p < points->count; p++)
    for (int node = 0; node < n; node++) {
      const double weight = weighted ? points->weights[p] : 1;
      values[p * n + node] = weight * lagrange_value(n, nodes->points, node, points->points[p]);
      slopes[p * n + node] = weight * lagrange_slope(n, nodes->points, node, points->points[p]);
    }
  AxisBasis *basis = axis_basis_of_matrices(pool, n, points->count, values, slopes);
  if (!basis || n != points->count || nodes->points[0] != points->points[0]) return basis;
  double *diagonal = pool_doubles(pool, n);
  for (int i = 0; diagonal && i < n; i++) diagonal[i] = weighted ? points->weights[i] : 1;
  basis->diagonal = diagonal;
  return basis;
}

// One line or two, of so many nodes.
typedef struct {
  int width, nodes, points;
  bool constant; // the compiler knows the number of points too
} Shape;

// A loop that counts can be unrolled, and one that compares needs a register less.
SPECIALIZED bool has_pair(Shape shape, int pair, const Lanes *low, const Lanes *high) {
  return shape.constant ? pair < shape.points / 2 : low < high;
}

typedef Lanes Folded[2][MOST_AXIS_NODES];

// The matrix of the slopes is odd: it is minus its own mirror image. A middle point sees only the
// folded nodes that have its matrix's parity.
SPECIALIZED void spread(Shape shape, Folded folded, const Factor *row, bool odd,
                        LineStrides strides, Lanes *low) {
  Lanes *high = low + (shape.points - 1) * strides.along, parts[2][2];
  for (int pair = 0; has_pair(shape, pair, low, high);
       pair++, low += strides.along, high -= strides.along, row += shape.nodes) {
    UNROLLED for (int f = 0; f < shape.nodes; f++) {
      UNROLLED for (int w = 0; w < shape.width; w++) {
        parts[w][f % 2] = f < 2 ? row[f] * folded[w][f] : parts[w][f % 2] + row[f] * folded[w][f];
      }
    }
    UNROLLED for (int w = 0; w < shape.width; w++) {
      high[w * strides.across] = parts[w][odd] - parts[w][!odd];
      low[w * strides.across] = parts[w][0] + parts[w][1];
    }
  }
  if (shape.points % 2 == 0) return;
  UNROLLED for (int w = 0; w < shape.width; w++) {
    Lanes sum = row[odd] * folded[w][odd];
    UNROLLED for (int f = odd + 2; f < shape.nodes; f += 2) sum += row[f] * folded[w][f];
    low[w * strides.across] = sum;
  }
}

SPECIALIZED void collect(Shape shape, Folded folded, const Factor *row, bool odd,
                         LineStrides strides, const Lanes *low) {
  const Lanes *high = low + (shape.points - 1) * strides.along;
  for (int pair = 0; has_pair(shape, pair, low, high);
       pair++, low += strides.along, high -= strides.along, row += shape.nodes) {
    Lanes parts[2][2];
    UNROLLED for (int w = 0; w < shape.width; w++) {
      const Lanes a = lanes_load(low + w * strides.across),
                  b = lanes_load(high + w * strides.across);
      parts[w][odd] = a + b;
      parts[w][!odd] = a - b;
    }
    UNROLLED for (int f = 0; f < shape.nodes; f++) {
      UNROLLED for (int w = 0; w < shape.width; w++) folded[w][f] += row[f] * parts[w][f % 2];
    }
  }
  if (shape.points % 2 == 0) return;
  UNROLLED for (int w = 0; w < shape.width; w++) {
    const Lanes middle = lanes_load(low + w * strides.across);
    UNROLLED for (int f = odd; f < shape.nodes; f += 2) folded[w][f] += row[f] * middle;
  }
}

// The arguments of a pass.
typedef struct {
  FoldedMatrices matrices;
  LineSet lines;
  Lanes *nodal, *values, *slopes;
} Pass;

SPECIALIZED void evaluate_lines(Shape shape, Pass pass, int first) {
  const LineStrides nodes = pass.lines.nodes, points = pass.lines.points;
  Folded folded;
  UNROLLED for (int w = 0; w < shape.width; w++) {
    const Lanes *low = pass.nodal + (first + w) * nodes.across;
    const Lanes *high = low + (shape.nodes - 1) * nodes.along;
    UNROLLED for (int f = 0; f + 1 < shape.nodes; f += 2, low += nodes.along, high -= nodes.along) {
      const Lanes a = lanes_load(low), b = lanes_load(high);
      folded[w][f] = a + b;
      folded[w][f + 1] = a - b;
    }
    if (shape.nodes % 2) folded[w][shape.nodes - 1] = *low;
  }
  const ptrdiff_t at = first * points.across;
  if (pass.values) spread(shape, folded, pass.matrices.values, false, points, pass.values + at);
  if (pass.slopes) spread(shape, folded, pass.matrices.slopes, true, points, pass.slopes + at);
}

SPECIALIZED void transpose_lines(Shape shape, Pass pass, int first) {
  const LineStrides nodes = pass.lines.nodes, points = pass.lines.points;
  Folded folded;
  UNROLLED for (int f = 0; f < shape.nodes; f++) folded[0][f] = folded[1][f] = (Lanes){0};
  const ptrdiff_t at = first * points.across;
  if (pass.values) collect(shape, folded, pass.matrices.values, false, points, pass.values + at);
  if (pass.slopes) collect(shape, folded, pass.matrices.slopes, true, points, pass.slopes + at);
  const bool adds = pass.lines.adds;
  UNROLLED for (int w = 0; w < shape.width; w++) {
    Lanes *low = pass.nodal + (first + w) * nodes.across;
    Lanes *high = low + (shape.nodes - 1) * nodes.along;
    UNROLLED for (int f = 0; f + 1 < shape.nodes; f += 2, low += nodes.along, high -= nodes.along) {
      const Lanes sum = folded[w][f] + folded[w][f + 1], gap = folded[w][f] - folded[w][f + 1];
      *low = adds ? *low + sum : sum;
      *high = adds ? *high + gap : gap;
    }
    const Lanes middle = folded[w][shape.nodes - 1];
    if (shape.nodes % 2) *low = adds ? *low + middle : middle;
  }
}

// Memory delivers about a vector in the time that two points take.
SPECIALIZED void pass_lines(Shape shape, bool transposed, Pass pass, int first) {
  read_ahead(pass.lines.ahead, shape.width * shape.points * (ptrdiff_t)sizeof(Lanes) / 2);
  if (transposed)
    transpose_lines(shape, pass, first);
  else
    evaluate_lines(shape, pass, first);
}

SPECIALIZED void sweep(int nodes, int points, bool constant, bool transposed, Pass pass) {
  int line = 0;
  for (; nodes <= MOST_PAIRED_NODES && line + 1 < pass.lines.count; line += 2)
    pass_lines((Shape){2, nodes, points, constant}, transposed, pass, line);
  for (; line < pass.lines.count; line++)
    pass_lines((Shape){1, nodes, points, constant}, transposed, pass, line);
}

SPECIALIZED bool sweep_with(int nodes, int points, ptrdiff_t along, bool transposed, Pass pass) {
  if (!axis_has_stride(pass.lines, along)) return false;
  pass.lines = axis_with_stride(pass.lines, along);
  sweep(nodes, points, true, transposed, pass);
  return true;
}

// Takes the pass if it has the stride of a single component along an axis.
SPECIALIZED bool sweep_usual(int nodes, int points, bool transposed, Pass pass) {
  return sweep_with(nodes, points, 1, transposed, pass) ||
         sweep_with(nodes, points, nodes, transposed, pass) ||
         sweep_with(nodes, points, lanes_pitch((ptrdiff_t)nodes * nodes), transposed, pass);
}

// The usual points are the nodes and those of the pressure.
SPECIALIZED bool sweep_short(int nodes, int points, bool transposed, Pass pass) {
  return points == nodes ? sweep_usual(nodes, nodes, transposed, pass)
                         : points == nodes - 2 && sweep_usual(nodes, nodes - 2, transposed, pass);
}

#define DEFINE_KERNEL(name, n, transposed)                                                         \
  VECTOR_KERNEL static void name##_##n(const AxisBasis *basis, const LineSet *lines, Lanes *nodal, \
                                       Lanes *values, Lanes *slopes) {                             \
    const Pass pass = {basis->matrices, *lines, nodal, values, slopes};                            \
    if ((n) > MOST_SHORT_NODES || !sweep_short(n, basis->points, transposed, pass))                \
      sweep(n, basis->points, false, transposed, pass);                                            \
  }
#define DEFINE_KERNELS(n) DEFINE_KERNEL(evaluate, n, false) DEFINE_KERNEL(transpose, n, true)
#define LIST_KERNELS(n) [n] = {evaluate_##n, transpose_##n},

EACH_AXIS_LENGTH(DEFINE_KERNELS)

static const struct {
  AxisPass *evaluate, *transpose;
} KERNELS[MOST_AXIS_NODES + 1] = {EACH_AXIS_LENGTH(LIST_KERNELS)};

VECTOR_KERNEL static void scale(const AxisBasis *basis, int count, LineStrides from,
                                const Lanes *in, LineStrides to, Lanes *out, bool adds) {
  for (int line = 0; line < count; line++, in += from.across, out += to.across)
    for (int i = 0; i < basis->nodes; i++) {
      const Lanes term = basis->diagonal[i] * in[i * from.along];
      out[i * to.along] = adds ? out[i * to.along] + term : term;
    }
}

void axis_evaluate(const AxisBasis *basis, const LineSet *lines, Lanes *nodal, Lanes *values,
                   Lanes *slopes) {
  if (basis->diagonal && values) {
    scale(basis, lines->count, lines->nodes, nodal, lines->points, values, false);
    values = NULL;
  }
  if (values || slopes) KERNELS[basis->nodes].evaluate(basis, lines, nodal, values, slopes);
}

void axis_evaluate_transpose(const AxisBasis *basis, const LineSet *lines, Lanes *nodal,
                             Lanes *values, Lanes *slopes) {
  Lanes *interpolated = basis->diagonal ? NULL : values;
  if (interpolated || slopes)
    KERNELS[basis->nodes].transpose(basis, lines, nodal, interpolated, slopes);
  if (basis->diagonal && values)
    scale(basis, lines->count, lines->points, values, lines->nodes, nodal, lines->adds || slopes);
}
