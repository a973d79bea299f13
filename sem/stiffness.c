#include "sem/stiffness.h"

#include "sem/basis.h"

void stiffness_add(const Space *space, LocalIndex element, const double *field, double *load) {
  const Mesh *mesh = space->mesh;
  const Basis *basis = space->nodal;
  const int size = mesh->element_size;
  const ElementMap map = space_element_map(space, element);
  double *velocity = space->scratch, *gradient = space->scratch + mesh->dimension * size;
  mesh_gather(mesh, element, mesh->dimension, field, velocity);
  for (int c = 0; c < mesh->dimension; c++) {
    basis_evaluate(basis, velocity + c * size, NULL, gradient);
    for (int axis = 0; axis < mesh->dimension; axis++) {
      const double scale = map.jacobian * map.scale[axis] * map.scale[axis];
      for (int i = 0; i < size; i++) gradient[axis * size + i] *= scale * basis->weights[i];
    }
    basis_evaluate_transpose(basis, NULL, gradient, velocity + c * size);
  }
  mesh_scatter_add(mesh, element, mesh->dimension, velocity, load);
}
