#include "lib/simulation.h"

bool simulation_discretize(Simulation *self, MPI_Comm comm, const Discretization *discretization,
                           Error *error) {
  *self = (Simulation){.solver = discretization_solver(discretization)};
  if (!discretization_create_mesh(discretization, comm, &self->mesh, error)) return false;
  if (discretization->map.evaluate &&
      !(self->mapped = mesh_move(self->mesh, &discretization->map, error)))
    return false;
  return space_create(self->mesh, &self->space, error);
}

bool simulation_pose(Simulation *self, const Problem *problem, const Stepping *stepping,
                     Error *error) {
  if (!operators_create(self->space, problem, self->solver, &self->operators, error) ||
      !flow_init(&self->flow, &self->pool, self->operators, stepping, error))
    return false;
  sweep_init(&self->sweep, &self->pool, &self->flow);
  self->initial = pool_doubles(&self->pool, self->operators->whole.field_size);
  return pool_agree(&self->pool, self->mesh->comm, error) &&
         flow_data_sample_initial(self->flow.data, self->initial, error);
}

bool simulation_run(Simulation *self, Error *error) {
  return sweep_run(&self->sweep, self->initial, error);
}

bool simulation_create_gradient(Simulation *self, const Goal *goal, ckpt_options options,
                                Gradient **created, Error *error) {
  return gradient_create(&self->sweep, goal, self->initial, options, created, error);
}

void simulation_free(Simulation *simulation) {
  operators_destroy(&simulation->operators);
  space_destroy(&simulation->space);
  mesh_destroy(&simulation->mesh);
  pool_free(&simulation->pool);
}
