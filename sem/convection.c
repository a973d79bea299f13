#include "sem/convection.h"

#include "sem/basis.h"

struct Convection {
  const Space *space;
  const Basis *basis;
  double *velocity; // [component][point]
  double *gradient; // [component][axis][point], by the reference coordinates
  double *adjoint;  // [component][point]
  double *integrand;
  double *flux; // [axis][point]
};

Convection *convection_create(Pool *pool, const Space *space, bool dealias) {
  const int dimension = space->mesh->dimension, nodes = space->mesh->order + 1;
  const Rule lobatto = rule_lobatto(nodes), gauss = rule_gauss((3 * nodes + 1) / 2);
  const Basis *basis = dealias ? basis_create(pool, dimension, &lobatto, &gauss) : space->nodal;
  Convection *convection = pool_take(pool, 1, sizeof *convection);
  if (!basis || !convection) return NULL;
  const size_t vector = (size_t)dimension * basis->point_count;
  *convection = (Convection){.space = space,
                             .basis = basis,
                             .velocity = pool_doubles(pool, vector),
                             .gradient = pool_doubles(pool, dimension * vector),
                             .adjoint = pool_doubles(pool, vector),
                             .integrand = pool_doubles(pool, basis->point_count),
                             .flux = pool_doubles(pool, vector)};
  return convection;
}

static void evaluate_velocity(const Convection *convection, LocalIndex element,
                              const double *velocity) {
  const Mesh *mesh = convection->space->mesh;
  const int points = convection->basis->point_count;
  double *nodal = convection->space->scratch;
  mesh_gather(mesh, element, mesh->dimension, velocity, nodal);
  for (int c = 0; c < mesh->dimension; c++)
    basis_evaluate(convection->basis, nodal + c * mesh->element_size,
                   convection->velocity + c * points,
                   convection->gradient + c * mesh->dimension * points);
}

// out = weights (scale[0] a[0] b[0] + ...), with the arrays of b `stride` apart.
static void weighted_dot(const Basis *basis, const double scale[3], const double *restrict a,
                         const double *restrict b, int stride, double *restrict out) {
  const int points = basis->point_count;
  const double *restrict weights = basis->weights;
  const double x = scale[0], y = scale[1], z = scale[2];
  if (basis->dimension == 2)
    for (int q = 0; q < points; q++)
      out[q] = weights[q] * (x * a[q] * b[q] + y * a[points + q] * b[stride + q]);
  else
    for (int q = 0; q < points; q++)
      out[q] = weights[q] * (x * a[q] * b[q] + y * a[points + q] * b[stride + q] +
                             z * a[2 * points + q] * b[2 * stride + q]);
}

// What turns a reference derivative into minus its part of an integral.
static void integral_scales(const Space *space, LocalIndex element, double scale[3]) {
  const ElementMap map = space_element_map(space, element);
  for (int axis = 0; axis < 3; axis++) scale[axis] = -map.jacobian * map.scale[axis];
}

void convection_subtract(const Convection *convection, const double *velocity, double *load) {
  const Mesh *mesh = convection->space->mesh;
  const Basis *basis = convection->basis;
  const int dimension = mesh->dimension, points = basis->point_count;
  double *nodal = convection->space->scratch, scale[3];
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    integral_scales(convection->space, element, scale);
    evaluate_velocity(convection, element, velocity);
    for (int c = 0; c < dimension; c++) {
      weighted_dot(basis, scale, convection->velocity,
                   convection->gradient + c * dimension * points, points, convection->integrand);
      basis_apply_transpose(basis, BASIS_VALUE, convection->integrand,
                            nodal + c * mesh->element_size);
    }
    mesh_scatter_add(mesh, element, dimension, nodal, load);
  }
}

// flux = adjoint[component] velocity, weighted for the integral against a reference gradient.
static void carry(const Convection *convection, const double scale[3], int component) {
  const int points = convection->basis->point_count;
  const double *restrict weights = convection->basis->weights;
  const double *restrict adjoint = convection->adjoint + component * points;
  for (int axis = 0; axis < convection->basis->dimension; axis++) {
    const double *restrict velocity = convection->velocity + axis * points;
    double *restrict flux = convection->flux + axis * points;
    for (int q = 0; q < points; q++) flux[q] = scale[axis] * weights[q] * adjoint[q] * velocity[q];
  }
}

void convection_transpose_subtract(const Convection *convection, const double *velocity,
                                   const double *adjoint, double *load) {
  const Mesh *mesh = convection->space->mesh;
  const Basis *basis = convection->basis;
  const int dimension = mesh->dimension, points = basis->point_count;
  double *nodal = convection->space->scratch, scale[3];
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    integral_scales(convection->space, element, scale);
    evaluate_velocity(convection, element, velocity);
    mesh_gather(mesh, element, dimension, adjoint, nodal);
    for (int c = 0; c < dimension; c++)
      basis_apply(basis, BASIS_VALUE, nodal + c * mesh->element_size,
                  convection->adjoint + c * points);
    for (int c = 0; c < dimension; c++) {
      weighted_dot(basis, (double[]){scale[c], scale[c], scale[c]}, convection->adjoint,
                   convection->gradient + c * points, dimension * points, convection->integrand);
      carry(convection, scale, c);
      basis_evaluate_transpose(basis, convection->integrand, convection->flux,
                               nodal + c * mesh->element_size);
    }
    mesh_scatter_add(mesh, element, dimension, nodal, load);
  }
}
