// Reductions over a mesh's ranks.
#include "sem/mesh/mesh.h"

void mesh_reduce(const Mesh *mesh, void *values, int count, MPI_Datatype type, MPI_Op operation) {
  const int timer = profiler_enter(mesh->profiler, "MPI_Allreduce");
  MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, mesh->comm);
  profiler_leave(mesh->profiler, timer);
  profiler_count(mesh->profiler, "reduced values", count);
}

void mesh_sums(const Mesh *mesh, int count, double *values) {
  mesh_reduce(mesh, values, count, MPI_DOUBLE, MPI_SUM);
}

double mesh_sum(const Mesh *mesh, double value) {
  mesh_sums(mesh, 1, &value);
  return value;
}

double mesh_max(const Mesh *mesh, double value) {
  mesh_reduce(mesh, &value, 1, MPI_DOUBLE, MPI_MAX);
  return value;
}
