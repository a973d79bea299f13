#include "adjoint/stability/krylov.h"

#include <limits.h>
#include <math.h>
#include <parpack.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "base/vector.h"

// PARPACK only estimates the residuals. A measured one may be this many times the tolerance, or as
// large as the rounding errors of a long run.
static const double RESIDUAL_SLACK = 100, RESIDUAL_FLOOR = 1e-9;

// The entries of PARPACK's `iparam`, and the values of its `ido` and `info`.
enum { EXACT_SHIFTS = 0, MOST_ITERATIONS = 2, BLOCK_SIZE = 3, CONVERGED = 4, MODE = 6 };
enum { REQUEST_DONE = 99 };
enum { START_IS_GIVEN = 1, OUT_OF_ITERATIONS = 1 };

typedef struct {
  const KrylovOperator *map;
  const KrylovOptions *options;
  a_int size, wanted, small_size;
  a_int parameters[11], pointers[14];
  a_int *selection;
  double *residual, *basis, *work, *small_work, *vector_work, *real_parts, *imaginary_parts;
} Arnoldi;

int krylov_least_subspace(int count) {
  return 2 * count + 2;
}

static bool allocate(Arnoldi *self, Pool *pool, Error *error) {
  const KrylovOperator *map = self->map;
  const size_t subspace = self->options->subspace;
  // Zeros pad a part that is shorter than the basis is wide, which PARPACK would refuse.
  const size_t size = map->size > subspace ? map->size : subspace;
  if (parallel_max(map->comm, 3 * (double)size) > INT_MAX)
    return error_set(error, ERROR_RUN, "a rank's vectors are too long for PARPACK; use more ranks");
  self->size = (a_int)size;
  // PARPACK takes one more by itself, rather than split a conjugate pair.
  self->wanted = map->symmetric ? self->options->count : 2 * self->options->count - 1;
  self->small_size = (a_int)(3 * subspace * subspace + 8 * subspace);
  self->selection = pool_take(pool, subspace, sizeof *self->selection);
  self->residual = pool_doubles(pool, size);
  self->basis = pool_doubles(pool, subspace * size);
  self->work = pool_doubles(pool, 3 * size);
  self->small_work = pool_doubles(pool, self->small_size);
  self->vector_work = pool_doubles(pool, 3 * subspace);
  self->real_parts = pool_doubles(pool, subspace);
  self->imaginary_parts = pool_doubles(pool, subspace);
  return pool_agree(pool, map->comm, error);
}

static double dot(const KrylovOperator *map, const double *a, const double *b) {
  return parallel_sum(map->comm, vector_dot(map->size, a, b));
}

static bool serve(const Arnoldi *self, Error *error) {
  const KrylovOperator *map = self->map;
  double *image = self->work + self->pointers[1] - 1;
  vector_zero(self->size, image);
  if (!map->apply(map->context, self->work + self->pointers[0] - 1, image, error)) return false;
  if (self->options->see) self->options->see(self->options->context);
  if (isfinite(dot(map, image, image))) return true;
  error_set(error, ERROR_RUN, "the linearized flow blew up; try a smaller dt, or a shorter run");
  return error_mark_inevitable(error);
}

static bool iterate(Arnoldi *self, Error *error) {
  const KrylovOptions *options = self->options;
  self->parameters[EXACT_SHIFTS] = self->parameters[BLOCK_SIZE] = self->parameters[MODE] = 1;
  self->parameters[MOST_ITERATIONS] = options->iterations;
  a_int request = 0, status = START_IS_GIVEN;
  do {
    (self->map->symmetric ? pdsaupd_c : pdnaupd_c)(
        MPI_Comm_c2f(self->map->comm), &request, "I", self->size, "LM", self->wanted,
        options->tolerance, self->residual, options->subspace, self->basis, self->size,
        self->parameters, self->pointers, self->work, self->small_work, self->small_size, &status);
  } while (request != REQUEST_DONE && serve(self, error));
  if (request != REQUEST_DONE) return false;
  if (status == 0) return true;
  if (status == OUT_OF_ITERATIONS)
    error_set(error, ERROR_RUN,
              "the modes did not converge to %g within iterations = %d, with subspace = %d; raise "
              "either in [MODES], or make the run longer",
              options->tolerance, options->iterations, options->subspace);
  else
    error_set(error, ERROR_RUN,
              "the modes did not converge: PARPACK's iteration ended with code %d; try another "
              "subspace in [MODES], or a shorter run",
              status);
  return error_mark_inevitable(error);
}

// The eigenvectors replace the first vectors of the basis.
static bool extract(Arnoldi *self, Error *error) {
  const KrylovOptions *options = self->options;
  const MPI_Fint comm = MPI_Comm_c2f(self->map->comm);
  a_int status = 0;
  if (self->map->symmetric)
    pdseupd_c(comm, 1, "A", self->selection, self->real_parts, self->basis, self->size, 0, "I",
              self->size, "LM", self->wanted, options->tolerance, self->residual, options->subspace,
              self->basis, self->size, self->parameters, self->pointers, self->work,
              self->small_work, self->small_size, &status);
  else
    pdneupd_c(comm, 1, "A", self->selection, self->real_parts, self->imaginary_parts, self->basis,
              self->size, 0, 0, self->vector_work, "I", self->size, "LM", self->wanted,
              options->tolerance, self->residual, options->subspace, self->basis, self->size,
              self->parameters, self->pointers, self->work, self->small_work, self->small_size,
              &status);
  return error_agree(self->map->comm,
                     status == 0 || error_set(error, ERROR_RUN,
                                              "PARPACK could not form the modes: code %d", status),
                     error);
}

static int larger_first(const void *left, const void *right) {
  const Eigenpair *a = left, *b = right;
  const double gap = cabs(b->value) - cabs(a->value);
  return gap != 0 ? (gap > 0) - (gap < 0) : (a->real > b->real) - (a->real < b->real);
}

static void normalize(const KrylovOperator *map, const Eigenpair *pair) {
  const double square = dot(map, pair->real, pair->real) +
                        (pair->imaginary ? dot(map, pair->imaginary, pair->imaginary) : 0);
  vector_scale(map->size, 1 / sqrt(square), pair->real);
  if (pair->imaginary) vector_scale(map->size, 1 / sqrt(square), pair->imaginary);
}

// A conjugate pair has two columns: the real and imaginary parts of its upper member's vector.
static bool collect(const Arnoldi *self, Eigenpair *pairs, Error *error) {
  int count = 0;
  for (a_int column = 0; column < self->parameters[CONVERGED]; column++) {
    Eigenpair *pair = &pairs[count++];
    pair->value = self->real_parts[column] + I * fabs(self->imaginary_parts[column]);
    pair->real = self->basis + (size_t)column * self->size;
    if (cimag(pair->value) != 0) pair->imaginary = self->basis + (size_t)++column * self->size;
    normalize(self->map, pair);
  }
  qsort(pairs, count, sizeof *pairs, larger_first);
  return count >= self->options->count ||
         error_set(error, ERROR_RUN, "only %d of the %d modes converged", count,
                   self->options->count);
}

static bool verify(const Arnoldi *self, Eigenpair *pair, int number, Error *error) {
  KrylovFit fit;
  if (!krylov_fit(self->map, pair, &fit, error)) return false;
  pair->residual = hypot(fit.misfit, cabs(fit.quotient - pair->value)) / cabs(pair->value);
  if (pair->residual <= fmax(RESIDUAL_SLACK * self->options->tolerance, RESIDUAL_FLOOR))
    return true;
  error_set(error, ERROR_RUN,
            "mode %d did not converge: its residual stays at %.1e, because its factor of %.1e over "
            "the run is lost in rounding; make the run shorter, or ask for fewer modes",
            number, pair->residual, cabs(pair->value));
  return error_mark_inevitable(error);
}

bool krylov_solve(const KrylovOperator *map, const KrylovOptions *options, const double *start,
                  Pool *pool, Eigenpair **found, Error *error) {
  Arnoldi self = {.map = map, .options = options};
  Eigenpair *pairs = *found = pool_take(pool, options->subspace, sizeof *pairs);
  if (!allocate(&self, pool, error)) return false;
  vector_copy(map->size, start, self.residual);
  if (!iterate(&self, error) || !extract(&self, error) || !collect(&self, pairs, error))
    return false;
  for (int i = 0; i < options->count; i++)
    if (!verify(&self, &pairs[i], i + 1, error)) return false;
  return true;
}

// From the images of the vector's two parts, which are used up.
static KrylovFit fit_images(const KrylovOperator *map, const Eigenpair *pair, double *real,
                            double *imaginary) {
  const double *x = pair->real, *y = pair->imaginary;
  const double along = dot(map, x, real) + (y ? dot(map, y, imaginary) : 0);
  const double across = y ? dot(map, x, imaginary) - dot(map, y, real) : 0;
  vector_add(map->size, -along, x, real);
  if (y) {
    vector_add(map->size, across, y, real);
    vector_add(map->size, -along, y, imaginary);
    vector_add(map->size, -across, x, imaginary);
  }
  return (KrylovFit){along + I * across,
                     sqrt(dot(map, real, real) + dot(map, imaginary, imaginary))};
}

bool krylov_fit(const KrylovOperator *map, const Eigenpair *pair, KrylovFit *fit, Error *error) {
  Pool pool = {0};
  double *real = pool_doubles(&pool, map->size), *imaginary = pool_doubles(&pool, map->size);
  const bool applied =
      pool_agree(&pool, map->comm, error) && map->apply(map->context, pair->real, real, error) &&
      (!pair->imaginary || map->apply(map->context, pair->imaginary, imaginary, error));
  if (applied) *fit = fit_images(map, pair, real, imaginary);
  pool_free(&pool);
  return applied;
}
