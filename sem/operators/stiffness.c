#include "sem/operators/stiffness.h"

#include "base/vector.h"
#include "sem/element/axis_basis.h"
#include "sem/element/basis.h"
#include "sem/space/metric.h"
#include "sem/space/nodal_slopes.h"

// The slopes of all components on a plane of a batch, which give way to their fluxes.
typedef struct {
  LaneField slopes[3];
  int index;
} Plane;

// Returns the sum of the slopes' products with their fluxes.
SPECIALIZED Lanes exchange_slopes(MetricShape shape, const Space *space, const Metric *metric,
                                  Plane plane) {
  const int n = space->nodal_axis->nodes;
  const double *weights = space->nodal->weights + plane.index * n * n;
  Lanes energies[3] = {0};
  for (int j = 0; j < n; j++) {
    const Lanes *entries = metric_on_row(metric, plane.index, j);
    for (int at = j * n; at < (j + 1) * n; at++, entries += metric->strides[0]) {
      const LaneMatrix matrix =
          lane_matrix_scale(lane_matrix_load(shape, true, entries), (Lanes){0} + weights[at]);
      for (int c = 0; c < plane.slopes[0].components; c++) {
        LaneVector slopes = {0};
        UNROLLED for (int a = 0; a < shape.dimension; a++) {
          slopes.of[a] = plane.slopes[a].values[c * plane.slopes[a].component + at];
        }
        const LaneVector flux = lane_matrix_times(matrix, false, slopes);
        UNROLLED for (int a = 0; a < shape.dimension; a++) {
          plane.slopes[a].values[c * plane.slopes[a].component + at] = flux.of[a];
          energies[a] += slopes.of[a] * flux.of[a];
        }
      }
    }
  }
  return energies[0] + energies[1] + energies[2];
}

static LaneField moved(LaneField field, ptrdiff_t distance) {
  field.values += distance;
  return field;
}

// Replaces a batch's values by their load, and returns the product of the two. Only the slopes
// along z are stored for all its planes.
VECTOR_KERNEL static double apply(const Space *space, const Metric *metric, LaneField nodal) {
  const bool solid = space->mesh->dimension == 3;
  const LaneField along_z = moved(nodal, 4 * nodal.component);
  LaneField along_x = moved(nodal, 7 * nodal.component);
  along_x.component = nodal.plane;
  along_x.plane = 0;
  const LaneField in_plane[2] = {along_x, moved(along_x, 3 * nodal.plane)};
  Lanes energy = {0};
  if (solid) nodal_slopes(space, 2, 0, nodal, along_z);
  for (int k = 0; k < nodal_plane_count(space->mesh); k++) {
    const Plane plane = {{in_plane[0], in_plane[1], moved(along_z, k * nodal.plane)}, k};
    for (int axis = 0; axis < 2; axis++) nodal_slopes(space, axis, k, nodal, in_plane[axis]);
    energy += WITH_METRIC_SHAPE(metric, exchange_slopes, space, metric, plane);
    for (int axis = 0; axis < 2; axis++)
      nodal_slopes_transpose(space, axis, k, axis > 0, nodal, in_plane[axis]);
  }
  if (solid) nodal_slopes_transpose(space, 2, 0, true, nodal, along_z);
  for (int lane = 1; lane < LANES; lane++) energy[0] += energy[lane];
  return energy[0];
}

double stiffness_add_batch(const Space *space, LocalIndex batch, double factor, const double *field,
                           double *load) {
  const LaneField nodal = batch_scratch(space->batches, space->components);
  metric_expect(space->stiffness, space->batches, batch);
  batch_expect_nodes(space->batches, batch, space->components, field);
  batch_expect_nodes(space->batches, batch, space->components, load);
  batch_gather(space->batches, batch, field, nodal);
  const double energy = apply(space, &space->stiffness[batch], nodal);
  batch_scatter_add(space->batches, batch, factor, nodal, load);
  return factor * energy;
}

void stiffness_add(const Space *space, double factor, const double *field, double *load) {
  const int timer = profiler_enter(space->mesh->profiler, "stiffness");
  for (LocalIndex batch = 0; batch < batch_count(space->mesh); batch++)
    stiffness_add_batch(space, batch, factor, field, load);
  profiler_leave(space->mesh->profiler, timer);
}

void stiffness_add_element(const Space *space, LocalIndex element, double factor,
                           const double *field, double *load) {
  const Mesh *mesh = space->mesh;
  const int size = mesh->element_size;
  double *values = space->scratch, *gradient = values + 3 * size, *flux = gradient + 3 * size;
  mesh_gather(mesh, element, space->components, field, values);
  for (int c = 0; c < space->components; c++) {
    basis_evaluate(space->nodal, ALL_AXES, values + c * size, NULL, gradient);
    for (int axis = 0; axis < mesh->dimension; axis++)
      metric_apply_row(space->stiffness, space->nodal, element, axis, factor, gradient,
                       flux + axis * size);
    basis_evaluate_transpose(space->nodal, ALL_AXES, NULL, flux, values + c * size);
  }
  mesh_scatter_add(mesh, element, space->components, values, load);
}

void stiffness_add_diagonal(const Space *space, double *diagonal) {
  const Mesh *mesh = space->mesh;
  const int points = mesh->order + 1;
  double slopes[MAX_POINTS][MAX_POINTS], *sums = space->scratch, *entry = sums + mesh->element_size;
  for (int j = 0; j < points; j++)
    for (int q = 0; q < points; q++)
      slopes[j][q] = lagrange_slope(points, mesh->lobatto, j, mesh->lobatto[q]);
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    vector_zero(mesh->element_size, sums);
    for (int axis = 0, stride = 1; axis < mesh->dimension; axis++, stride *= points) {
      metric_weighted_entry(space->stiffness, space->nodal, element, axis, axis, entry);
      for (int i = 0; i < mesh->element_size; i++)
        for (int q = 0, j = i / stride % points; q < points; q++)
          sums[i] += entry[i + (q - j) * stride] * slopes[j][q] * slopes[j][q];
    }
    mesh_scatter_add(mesh, element, 1, sums, diagonal);
  }
}
