#include "adjoint/differences.h"

#include <math.h>

#include "adjoint/objective.h"
#include "base/parallel.h"
#include "base/vector.h"

bool differences_objective(const Differences *differences, const double *direction, double distance,
                           double *value, Error *error) {
  const Flow *flow = differences->sweep->flow;
  vector_copy(flow->space->velocity_size, differences->initial, differences->trial);
  vector_add(flow->space->velocity_size, distance, direction, differences->trial);
  if (!sweep_run(differences->sweep, differences->trial, error))
    return error_prefix(error, "with the initial field changed by %.1e: ", distance);
  const Endpoints ends = {flow->space, differences->trial, flow->state.velocity};
  *value = objective_value(differences->objective, &ends);
  return true;
}

bool differences_slope(const Differences *differences, const double *direction, double distance,
                       double *slope, Error *error) {
  double ahead = 0, behind = 0;
  if (!differences_objective(differences, direction, distance, &ahead, error) ||
      !differences_objective(differences, direction, -distance, &behind, error))
    return false;
  *slope = (ahead - behind) / (2 * distance);
  return true;
}

static LocalIndex find_node(const Mesh *mesh, GlobalIndex id) {
  for (LocalIndex node = 0; node < mesh->node_count; node++)
    if (mesh->node_ids[node] == id) return node;
  return -1;
}

// Nodal values scaled by the root of their mass are orthonormal in L2, so the gradient is the sum
// of those directions, each times its slope.
bool differences_gradient(const Differences *differences, double distance, double *direction,
                          double *gradient, Error *error) {
  const Flow *flow = differences->sweep->flow;
  const Mesh *mesh = flow->space->mesh;
  vector_zero(flow->space->velocity_size, gradient);
  for (GlobalIndex id = 0; id < mesh->total_nodes; id++) {
    const LocalIndex node = find_node(mesh, id);
    for (int c = 0; c < mesh->dimension; c++) {
      const LocalIndex at = c * mesh->node_count + node;
      const double height = node < 0 ? 0 : sqrt(flow->boundary.free_inverse_mass[at]);
      if (parallel_max(mesh->comm, height) == 0) continue;
      vector_zero(flow->space->velocity_size, direction);
      if (node >= 0) direction[at] = height;
      double slope = 0;
      if (!differences_slope(differences, direction, distance, &slope, error)) return false;
      if (node >= 0) gradient[at] = slope * height;
    }
  }
  return true;
}
