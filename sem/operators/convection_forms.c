#include "sem/operators/convection_forms.h"

// What a form reads at every point of its row.
typedef struct {
  PointRow row;
  MetricRow metric;
} Setting;

SPECIALIZED LaneVector fluxes_of(const Setting *at, RowSample sample, int point) {
  return lane_matrix_times(
      metric_at(&at->metric, point, false), false,
      lane_vector_load(at->metric.dimension, sample.values + point, at->row.points));
}

SPECIALIZED LaneVector carrier_of(const Setting *at, int point) {
  return lane_vector_load(at->metric.dimension, at->row.fluxes + point, at->row.points);
}

// values = fluxes . slopes, or that is added, for each component.
SPECIALIZED void transport(const Setting *at, int point, LaneVector fluxes, RowSample carried,
                           bool adds) {
  const int points = at->row.points;
  for (int i = point; i < at->row.components * points; i += points) {
    Lanes sum = fluxes.of[0] * carried.slopes[0][i];
    UNROLLED for (int a = 1; a < at->metric.dimension; a++) sum +=
        fluxes.of[a] * carried.slopes[a][i];
    at->row.flow.values[i] = adds ? at->row.flow.values[i] + sum : sum;
  }
}

// The transpose of that for the flow, applied to the other's values. The derivative by the slopes
// replaces them, and that by the velocity goes to `by_velocity`, in which the scalars have no part.
SPECIALIZED void transport_back(const Setting *at, int point, LaneVector fluxes,
                                Lanes *by_velocity) {
  const int dimension = at->metric.dimension, points = at->row.points;
  LaneVector strain = {0};
  for (int i = point; i < at->row.components * points; i += points) {
    const Lanes adjoint = at->row.other.values[i];
    UNROLLED for (int a = 0; a < dimension; a++) {
      strain.of[a] += adjoint * at->row.flow.slopes[a][i];
      at->row.flow.slopes[a][i] = adjoint * fluxes.of[a];
    }
    if (i >= dimension * points) by_velocity[i] = (Lanes){0};
  }
  lane_vector_store(dimension,
                    lane_matrix_times(metric_at(&at->metric, point, false), true, strain),
                    by_velocity + point, points);
}

SPECIALIZED void convect(const Setting *at, int point) {
  transport(at, point, fluxes_of(at, at->row.flow, point), at->row.flow, false);
}

SPECIALIZED void convect_change(const Setting *at, int point) {
  const LaneVector by_flow = fluxes_of(at, at->row.flow, point);
  transport(at, point, fluxes_of(at, at->row.other, point), at->row.flow, false);
  transport(at, point, by_flow, at->row.other, true);
}

SPECIALIZED void convect_adjoint(const Setting *at, int point) {
  transport_back(at, point, fluxes_of(at, at->row.flow, point), at->row.flow.values);
}

SPECIALIZED void store_fluxes(const Setting *at, int point) {
  lane_vector_store(at->metric.dimension, fluxes_of(at, at->row.flow, point),
                    at->row.fluxes + point, at->row.points);
}

SPECIALIZED void carry(const Setting *at, int point) {
  transport(at, point, carrier_of(at, point), at->row.flow, false);
}

SPECIALIZED void carry_adjoint(const Setting *at, int point) {
  transport_back(at, point, carrier_of(at, point), at->row.other.values);
}

// A form has a loop for each dimension, in which its vectors are registers.
#define ON_ROW(dimension, at_point)                                                                \
  do {                                                                                             \
    const Setting at = {*row, metric_on_row(row->metric, dimension, row->plane, row->index)};      \
    for (int point = 0; point < at.row.points; point++) at_point(&at, point);                      \
  } while (0)

#define DEFINE_FORM(name, at_point)                                                                \
  VECTOR_KERNEL void name(const PointRow *row) {                                                   \
    if (row->dimension == 3)                                                                       \
      ON_ROW(3, at_point);                                                                         \
    else                                                                                           \
      ON_ROW(2, at_point);                                                                         \
  }

DEFINE_FORM(convection_form, convect)
DEFINE_FORM(convection_form_tangent, convect_change)
DEFINE_FORM(convection_form_transpose, convect_adjoint)
DEFINE_FORM(convection_form_fluxes, store_fluxes)
DEFINE_FORM(convection_form_carry, carry)
DEFINE_FORM(convection_form_carry_transpose, carry_adjoint)
