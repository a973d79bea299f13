#include "app/simulation.h"

double simulation_points(const Settings *settings) {
  double points = 1;
  for (int axis = 0; axis < settings->box.dimension; axis++)
    points *= settings->box.elements[axis] * (settings->order + 1.0);
  return points;
}

int simulation_usable_ranks(const Settings *settings, int ranks) {
  return box_usable_ranks(&settings->box, ranks);
}

bool simulation_init(Simulation *simulation, MPI_Comm comm, const Settings *settings,
                     Error *error) {
  *simulation = (Simulation){0};
  if (!mesh_create_box(comm, &settings->box, settings->order, &simulation->mesh, error) ||
      !space_create(simulation->mesh, &simulation->space, error) ||
      !flow_create(simulation->space, &settings->problem, &simulation->flow, error))
    return false;
  simulation->initial = pool_doubles(&simulation->pool, simulation->space->velocity_size);
  return pool_agree(&simulation->pool, comm, error) &&
         space_sample(simulation->space, &settings->initial, settings->problem.stepping.start_time,
                      simulation->initial, error);
}

void simulation_free(Simulation *simulation) {
  flow_destroy(&simulation->flow);
  space_destroy(&simulation->space);
  mesh_destroy(&simulation->mesh);
  pool_free(&simulation->pool);
}
