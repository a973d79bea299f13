#include "adjoint/krylov/krylov_basis.h"

#include <math.h>

#include "base/vector.h"

// So many entries of every vector are recombined at a time, which needs no second basis.
enum { STRIP = 128 };

// Of a vector's length: a shorter rest could not be made orthogonal by a second pass.
static const double ROUNDING = 1e-14;

void krylov_basis_init(KrylovBasis *basis, Pool *pool, size_t size, int capacity, double *room) {
  *basis = (KrylovBasis){size, room ? room : pool_take(pool, size, capacity * sizeof(double)),
                         pool_doubles(pool, (size_t)STRIP * capacity)};
}

// One pass of the classical Gram-Schmidt method, with one reduction. Returns the length before it.
static double remove_parts(const KrylovBasis *basis, MPI_Comm comm, int count, double *vector,
                           double *along) {
  double *products = basis->scratch;
  for (int j = 0; j < count; j++)
    products[j] = vector_dot(basis->size, krylov_basis_vector(basis, j), vector);
  products[count] = vector_dot(basis->size, vector, vector);
  MPI_Allreduce(MPI_IN_PLACE, products, count + 1, MPI_DOUBLE, MPI_SUM, comm);
  if (along) vector_add(count, 1, products, along);
  vector_scale(count, -1, products);
  krylov_basis_add(basis, count, products, vector);
  return sqrt(products[count]);
}

double krylov_basis_orthonormalize(const KrylovBasis *basis, MPI_Comm comm, int count,
                                   double *vector, double *along) {
  if (along) vector_zero(count, along);
  const double whole = remove_parts(basis, comm, count, vector, along);
  remove_parts(basis, comm, count, vector, along);
  const double rest = remove_parts(basis, comm, 0, vector, NULL);
  if (rest <= ROUNDING * whole) {
    vector_zero(basis->size, vector);
    return 0;
  }
  vector_scale(basis->size, 1 / rest, vector);
  return rest;
}

void krylov_basis_add(const KrylovBasis *basis, int count, const double *weights, double *sum) {
  for (int j = 0; j < count; j++)
    vector_add(basis->size, weights[j], krylov_basis_vector(basis, j), sum);
}

void krylov_basis_recombine(const KrylovBasis *basis, int count, int kept, const double *weights) {
  for (size_t start = 0; start < basis->size; start += STRIP) {
    const size_t length = basis->size - start < STRIP ? basis->size - start : STRIP;
    vector_zero((size_t)kept * STRIP, basis->scratch);
    for (int i = 0; i < kept; i++)
      for (int j = 0; j < count; j++)
        vector_add(length, weights[i * count + j], krylov_basis_vector(basis, j) + start,
                   basis->scratch + i * STRIP);
    for (int i = 0; i < kept; i++)
      vector_copy(length, basis->scratch + i * STRIP, krylov_basis_vector(basis, i) + start);
  }
}
