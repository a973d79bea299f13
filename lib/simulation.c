#include "lib/simulation.h"

#include "base/vector.h"

bool simulation_discretize(Simulation *self, MPI_Comm comm, const Discretization *discretization,
                           Error *error) {
  *self = (Simulation){.solver = discretization_solver(discretization)};
  if (!discretization_create_mesh(discretization, comm, &self->mesh, error)) return false;
  if (discretization->deformable) {
    self->deformation =
        deformation_create(&self->pool, self->mesh, discretization->stretch, discretization->map);
    self->total_displacement =
        pool_doubles(&self->pool, (size_t)self->mesh->dimension * self->mesh->node_count);
    if (!pool_agree(&self->pool, comm, error)) return false;
  }
  if (discretization->map.evaluate &&
      !(self->mapped = mesh_move(self->mesh, &discretization->map, error)))
    return false;
  return space_create(self->mesh, &self->space, error);
}

bool simulation_displace(Simulation *self, const double *displacement, Error *error) {
  self->displacement = displacement;
  if (self->total_displacement)
    vector_copy(self->space->field_size, displacement, self->total_displacement);
  return mesh_displace(self->mesh, displacement, error) && space_follow_mesh(self->space, error);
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

// A displacement of zero leaves a box a box.
static bool move(void *context, const double *displacement, Error *error) {
  Simulation *self = context;
  const size_t size = self->space->field_size;
  double *total = self->total_displacement;
  vector_zero(size, total);
  if (self->displacement) vector_copy(size, self->displacement, total);
  if (displacement) vector_add(size, 1, displacement, total);
  const bool displaced = mesh_max(self->mesh, vector_dot(size, total, total)) != 0;
  return deformation_apply(&self->deformation, displaced ? total : NULL, error) &&
         space_follow_mesh(self->space, error) && operators_follow_mesh(self->operators, error) &&
         flow_follow_mesh(&self->flow, error);
}

Mover simulation_mover(Simulation *self) {
  return (Mover){&self->deformation, move, self};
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
