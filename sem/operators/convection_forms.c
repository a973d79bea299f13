#include "sem/operators/convection_forms.h"

#include "sem/space/shape_load.h"

// One point of a row, and the metric there.
typedef struct {
  const PointRow *row;
  int index;
  LaneMatrix metric;
  int components;
  const Lanes *inverse_jacobian; // NULL unless the row has `positions`
} RowPoint;

SPECIALIZED LaneVector fluxes_of(RowPoint at, RowSample sample) {
  return lane_matrix_times(
      at.metric, false,
      lane_vector_load(at.metric.shape.dimension, sample.values + at.index, at.row->points));
}

// values = fluxes . slopes, or that is added, for each component.
SPECIALIZED void transport(RowPoint at, LaneVector fluxes, RowSample carried, bool adds) {
  const PointRow *row = at.row;
  for (int c = 0, i = at.index; c < at.components; c++, i += row->points) {
    Lanes sum = fluxes.of[0] * carried.slopes[0][i];
    UNROLLED for (int a = 1; a < at.metric.shape.dimension; a++) {
      sum += fluxes.of[a] * carried.slopes[a][i];
    }
    row->flow.values[i] = adds ? row->flow.values[i] + sum : sum;
  }
}

// The derivative of strain . fluxes by the positions' slopes, through the cofactors.
SPECIALIZED void deform_back(RowPoint at, LaneVector strain, LaneVector fluxes,
                             LaneVector by_velocity) {
  const int dimension = at.metric.shape.dimension;
  const Lanes inverse_jacobian = *at.inverse_jacobian;
  Lanes product = {0};
  UNROLLED for (int a = 0; a < dimension; a++) {
    fluxes.of[a] *= inverse_jacobian;
    product += strain.of[a] * fluxes.of[a];
  }
  UNROLLED for (int b = 0; b < dimension; b++) {
    UNROLLED for (int k = 0; k < dimension; k++) {
      Lanes slope = -fluxes.of[b] * by_velocity.of[k];
      if (metric_holds(at.metric.shape, b, k)) slope += product * at.metric.of[b][k];
      at.row->positions.slopes[b][k * at.row->points + at.index] = slope;
    }
  }
}

// The transpose of `transport` for the flow and the velocity that carries it, applied to the
// other's values. The derivatives by the slopes and by the velocity replace them.
SPECIALIZED void transport_back(RowPoint at, RowSample velocity) {
  const PointRow *row = at.row;
  const int dimension = at.metric.shape.dimension;
  const LaneVector fluxes = fluxes_of(at, velocity);
  LaneVector strain = {0};
  for (int c = 0, i = at.index; c < at.components; c++, i += row->points) {
    const Lanes adjoint = lanes_load(row->other.values + i);
    UNROLLED for (int a = 0; a < dimension; a++) {
      strain.of[a] += adjoint * row->flow.slopes[a][i];
      row->flow.slopes[a][i] = adjoint * fluxes.of[a];
    }
  }
  const LaneVector by_velocity = lane_matrix_times(at.metric, true, strain);
  lane_vector_store(dimension, by_velocity, velocity.values + at.index, row->points);
  if (at.inverse_jacobian) deform_back(at, strain, fluxes, by_velocity);
}

SPECIALIZED void convect(RowPoint at) {
  transport(at, fluxes_of(at, at.row->flow), at.row->flow, false);
}

SPECIALIZED void convect_change(RowPoint at) {
  const LaneVector by_flow = fluxes_of(at, at.row->flow);
  transport(at, fluxes_of(at, at.row->other), at.row->flow, false);
  transport(at, by_flow, at.row->other, true);
}

// The scalars carry nothing.
SPECIALIZED void convect_adjoint(RowPoint at) {
  const PointRow *row = at.row;
  transport_back(at, row->flow);
  for (int c = at.metric.shape.dimension; c < at.components; c++)
    row->flow.values[c * row->points + at.index] = (Lanes){0};
}

SPECIALIZED void carry(RowPoint at) {
  transport(at, fluxes_of(at, at.row->carrier), at.row->flow, false);
}

SPECIALIZED void carry_adjoint(RowPoint at) {
  transport_back(at, at.row->carrier);
}

// The row is a copy, so that no store can change it and its members stay in registers.
// A velocity without scalars has loops of its own, which unroll.
#define DEFINE_FORM(name, at_point, backward)                                                      \
  SPECIALIZED void name##_loop(MetricShape shape, PointRow row, int components, bool deforms) {    \
    const Lanes *entries = metric_on_row(row.metric, row.plane, row.index);                        \
    const int stride = row.metric->strides[0];                                                     \
    Lanes inverse_jacobian = {0};                                                                  \
    for (int i = 0; i < row.points; i++, entries += stride) {                                      \
      const LaneMatrix metric = lane_matrix_load(shape, false, entries);                           \
      if (deforms && (i == 0 || stride)) inverse_jacobian = shape_inverse_jacobian(metric);        \
      at_point((RowPoint){&row, i, metric, components, deforms ? &inverse_jacobian : NULL});       \
    }                                                                                              \
  }                                                                                                \
  SPECIALIZED void name##_of_shape(MetricShape shape, PointRow row) {                              \
    const bool deforms = (backward) && row.positions.values;                                       \
    if (row.components > shape.dimension)                                                          \
      name##_loop(shape, row, row.components, deforms);                                            \
    else if (deforms)                                                                              \
      name##_loop(shape, row, shape.dimension, true);                                              \
    else                                                                                           \
      name##_loop(shape, row, shape.dimension, false);                                             \
  }                                                                                                \
  VECTOR_KERNEL void name(const PointRow *row) {                                                   \
    WITH_METRIC_SHAPE(row->metric, name##_of_shape, *row);                                         \
  }

DEFINE_FORM(convection_form, convect, false)
DEFINE_FORM(convection_form_tangent, convect_change, false)
DEFINE_FORM(convection_form_transpose, convect_adjoint, true)
DEFINE_FORM(convection_form_carry, carry, false)
DEFINE_FORM(convection_form_carry_transpose, carry_adjoint, true)
