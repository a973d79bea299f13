#include "sem/measures/strip_gradient.h"

#include "sem/space/metric.h"

// The first so many axes are mixed by a metric, and any others only scaled.
SPECIALIZED int coupled_axes(MetricShape shape) {
  return shape.pairs == NO_PAIRS ? 0 : shape.pairs == PAIRS_IN_PLANE ? 2 : 3;
}

unsigned strip_gradient_axes(const Space *space, LocalIndex batch, unsigned wanted) {
  const unsigned coupled = (1U << coupled_axes(space->inverse[batch].shape)) - 1;
  wanted &= (1U << space->mesh->dimension) - 1;
  return wanted & coupled ? wanted | coupled : wanted;
}

// Where a metric has the entries of a strip's points, which come in rows.
typedef struct {
  const Lanes *entries;
  int length, count;
  ptrdiff_t along, across;
} MetricRows;

SPECIALIZED void scale(int count, const Lanes *factors, ptrdiff_t stride, const Lanes *in,
                       Lanes *out) {
  const Lanes first = *factors;
  if (stride == 0) {
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) out[i] = first * in[i];
  } else {
    for (int i = 0; i < count; i++) out[i] = factors[i * stride] * in[i];
  }
}

// Multiplies vectors by a metric or by its transpose, as far as they have these axes. The products
// may replace them.
SPECIALIZED void multiply(MetricShape shape, MetricRows rows, bool transposed, unsigned axes,
                          StripVector from, StripVector to) {
  const int coupled = coupled_axes(shape);
  for (int at = 0; at < rows.count; at += rows.length, rows.entries += rows.across) {
    for (int i = 0; coupled > 0 && axes & 1 && i < rows.length; i++) {
      LaneMatrix matrix = lane_matrix_load(shape, false, rows.entries + i * rows.along);
      LaneVector in = {0};
      matrix.shape.dimension = coupled;
      UNROLLED for (int k = 0; k < coupled; k++) in.of[k] = from.of[k][at + i];
      const LaneVector out = lane_matrix_times(matrix, transposed, in);
      UNROLLED for (int k = 0; k < coupled; k++) to.of[k][at + i] = out.of[k];
    }
    UNROLLED for (int k = coupled; k < shape.dimension; k++) {
      if (axes >> k & 1)
        scale(rows.length, rows.entries + k, rows.along, from.of[k] + at, to.of[k] + at);
    }
  }
}

VECTOR_KERNEL static void change_axes(const Space *space, const QuadratureStrip *strip, bool back,
                                      unsigned axes, const StripVector *from,
                                      const StripVector *to) {
  const Metric *metric = &space->inverse[strip->tile->batch];
  const int n = space->mesh->order + 1;
  const bool uniform = !metric->strides[0] && !metric->strides[1];
  const Lanes *row = metric_on_row(metric, strip->plane, strip->start / n);
  const MetricRows rows = {row + strip->start % n * metric->strides[0], uniform ? strip->count : n,
                           strip->count, metric->strides[strip->step > 1], metric->strides[1]};
  if (back)
    WITH_METRIC_SHAPE(metric, multiply, rows, false, axes, *from, *to);
  else
    WITH_METRIC_SHAPE(metric, multiply, rows, true, axes, *from, *to);
}

void strip_gradient(const Space *space, const QuadratureStrip *strip, unsigned axes,
                    const StripVector *slopes) {
  for (int k = 0; k < space->mesh->dimension; k++)
    if (axes >> k & 1) quadrature_pick(strip, slopes->of[k]);
  change_axes(space, strip, false, axes, slopes, slopes);
}

void strip_gradient_transpose(const Space *space, const QuadratureStrip *strip, unsigned axes,
                              const StripVector *by_gradient, const StripVector *by_slopes) {
  change_axes(space, strip, true, axes, by_gradient, by_slopes);
  for (int k = 0; k < space->mesh->dimension; k++)
    if (axes >> k & 1) quadrature_put_back(strip, by_slopes->of[k]);
}
