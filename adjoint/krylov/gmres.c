// R. B. Morgan, GMRES with deflated restarting, SIAM J. Sci. Comput. 24 (2002).
#include "adjoint/krylov/gmres.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "adjoint/krylov/krylov_basis.h"
#include "adjoint/krylov/schur.h"
#include "base/vector.h"

enum { WORK_PER_ROW = 64 };

// A basis that leaves more than this share of the residual has stagnated.
static const double STAGNATION = 0.999;
// Of the largest singular value of H: the directions of smaller ones are rounding.
static const double SINGULAR = 1e-13;

// A V = V H, where the V on the right has one vector more. Short vectors have weights in that one.
struct Gmres {
  int subspace, length;
  const Watch *watch;
  struct {
    double first; // the length of the right side, while its solve is under way
    double reduction, at_restart;
    int64_t applications;
  } progress;
  double *solution; // at the last restart
  KrylovBasis basis;
  double *projection; // H: [subspace][subspace + 1]
  double *target;     // the residual at the last restart
  double *weights;    // of the best step since
  double *residual;   // what that step leaves

  KrylovBasis kept; // short vectors, which span the basis after a restart
  Schur schur;
  double *matrix, *work;
  int *pivots;
};

Gmres *gmres_create(StateParts *parts, Slices vector, int subspace, double *room,
                    const Watch *watch) {
  Pool *pool = parts->pool;
  Gmres *self = pool_take(pool, 1, sizeof *self);
  if (!self) return NULL;
  const size_t size = slices_size(vector), rows = (size_t)subspace + 1;
  *self = (Gmres){.subspace = subspace,
                  .watch = watch,
                  .matrix = pool_doubles(pool, rows * subspace),
                  .work = pool_doubles(pool, WORK_PER_ROW * rows),
                  .pivots = pool_take(pool, rows, sizeof(int))};
  krylov_basis_init(&self->basis, pool, size, subspace + 1, room);
  krylov_basis_init(&self->kept, pool, rows, subspace + 1, NULL);
  schur_init(&self->schur, pool, subspace);
  self->solution = pool_doubles(pool, size);
  parts_add_sliced(parts, "gmres_solution", self->solution, 1, vector);
  self->projection = parts_add_numbers(parts, "gmres_projection", rows * subspace);
  self->target = parts_add_numbers(parts, "gmres_target", rows);
  self->weights = parts_add_numbers(parts, "gmres_weights", rows);
  self->residual = parts_add_numbers(parts, "gmres_residual", rows);
  parts_add_plain(parts, "gmres_length", &self->length, sizeof self->length);
  // Other ranks get the room as its owner describes it, so there the solve starts again.
  parts_add(parts, (PartType){"gmres_progress", .roles = room ? PART_LOCAL : 0}, &self->progress,
            sizeof self->progress);
  if (!room) parts_add_sliced(parts, "gmres_basis", self->basis.vectors, rows, vector);
  return self;
}

static double *column_of(const Gmres *self, int column) {
  return self->projection + (size_t)column * (self->subspace + 1);
}

// sum += factor H weights
static void add_image(const Gmres *self, double factor, const double *weights, double *sum) {
  for (int j = 0; j < self->length; j++)
    vector_add(self->length + 1, factor * weights[j], column_of(self, j), sum);
}

// Finds the best step in the basis, and returns the length of its residual. H is no Hessenberg
// matrix after a restart, and may be singular.
static double minimize(Gmres *self) {
  const int rows = self->subspace + 1, length = self->length;
  int rank = 0;
  vector_copy(rows * length, self->projection, self->matrix);
  vector_copy(rows, self->target, self->weights);
  memset(self->pivots, 0, rows * sizeof *self->pivots);
  LAPACKE_dgelsy_work(LAPACK_COL_MAJOR, length + 1, length, 1, self->matrix, rows, self->weights,
                      rows, self->pivots, SINGULAR, &rank, self->work, WORK_PER_ROW * rows);
  vector_copy(rows, self->target, self->residual);
  add_image(self, -1, self->weights, self->residual);
  return sqrt(vector_dot(rows, self->residual, self->residual));
}

// The harmonic Ritz values are the eigenvalues of S + S^-T b b', where S is the square part of H
// and b' its last row. Brings the Schur vectors of the smallest third forward, and counts them.
static int find_slow_directions(Gmres *self) {
  const int length = self->length;
  double *shift = self->work, *form = self->schur.form;
  for (int j = 0; j < length; j++) {
    for (int i = 0; i < length; i++) self->matrix[i * length + j] = column_of(self, j)[i];
    shift[j] = column_of(self, j)[length];
  }
  if (LAPACKE_dgesv_work(LAPACK_COL_MAJOR, length, 1, self->matrix, length, self->pivots, shift,
                         length) ||
      !isfinite(vector_dot(length, shift, shift)))
    return 0;
  for (int j = 0; j < length; j++) {
    vector_copy(length, column_of(self, j), form + j * length);
    vector_add(length, column_of(self, j)[length], shift, form + j * length);
  }
  Error ignored; // a plain restart will do
  if (!schur_factor(&self->schur, length, false, &ignored)) return 0;
  return schur_bring_forward(&self->schur, false, length / 3);
}

// The images of the slow directions lie in the span of those and the residual, so A V = V H holds
// for that smaller basis too.
static void restart(Gmres *self) {
  const int length = self->length, rows = length + 1, slow = find_slow_directions(self);
  const KrylovBasis *kept = &self->kept;
  vector_zero(rows * slow, self->matrix);
  for (int j = 0; j < slow; j++) {
    double *direction = krylov_basis_vector(kept, j);
    vector_copy(length, self->schur.vectors + j * length, direction);
    direction[length] = 0;
    add_image(self, 1, direction, self->matrix + j * rows);
  }
  double *last = krylov_basis_vector(kept, slow);
  vector_copy(rows, self->residual, last);
  vector_zero(rows, self->target);
  self->target[slow] = krylov_basis_orthonormalize(kept, MPI_COMM_SELF, slow, last, self->target);
  vector_zero(rows * length, self->projection);
  for (int j = 0; j < slow; j++)
    for (int i = 0; i <= slow; i++)
      column_of(self, j)[i] =
          vector_dot(rows, krylov_basis_vector(kept, i), self->matrix + j * rows);
  krylov_basis_recombine(&self->basis, rows, slow + 1, kept->vectors);
  self->length = slow;
}

static void begin(Gmres *self, const LinearMap *map, const double *right_side) {
  const double first = sqrt(linear_map_dot(map, right_side, right_side));
  if (first != 0 && first == self->progress.first) return;
  self->progress.first = first;
  self->progress.reduction = self->progress.at_restart = first != 0;
  self->progress.applications = self->length = 0;
  vector_zero(map->size, self->solution);
  vector_zero((self->subspace + 1) * self->subspace, self->projection);
  vector_zero(self->subspace + 1, self->target);
  vector_copy(map->size, right_side, self->basis.vectors);
  self->target[0] =
      krylov_basis_orthonormalize(&self->basis, map->comm, 0, self->basis.vectors, NULL);
}

static bool extend(Gmres *self, const LinearMap *map, Error *error) {
  double *column = column_of(self, self->length);
  double *image = krylov_basis_vector(&self->basis, self->length + 1);
  if (!linear_map_apply(map, krylov_basis_vector(&self->basis, self->length), image, error))
    return false;
  const int length = ++self->length;
  column[length] = krylov_basis_orthonormalize(&self->basis, map->comm, length, image, column);
  return true;
}

static bool is_done(const Gmres *self, GmresLimits limits) {
  const int length = self->length;
  const bool invariant =
      self->progress.applications > 0 && column_of(self, length - 1)[length] == 0;
  const bool stagnant =
      length == self->subspace && self->progress.reduction > STAGNATION * self->progress.at_restart;
  return invariant || stagnant || !(self->progress.reduction > limits.tolerance) ||
         self->progress.applications >= limits.most_applications;
}

static bool iterate(Gmres *self, const LinearMap *map, Error *error) {
  if (self->length == self->subspace) {
    self->progress.at_restart = self->progress.reduction;
    krylov_basis_add(&self->basis, self->length, self->weights, self->solution);
    restart(self);
  }
  if (!extend(self, map, error)) return false;
  self->progress.applications++;
  self->progress.reduction = minimize(self) / self->progress.first;
  watch_tell(self->watch, false, "  GMRES iteration %d  relative residual %.1e",
             (int)self->progress.applications, self->progress.reduction);
  return watch_rest(self->watch, false, error);
}

bool gmres_solve(Gmres *self, const LinearMap *map, GmresLimits limits, double *vector,
                 GmresResult *result, Error *error) {
  begin(self, map, vector);
  bool solved = true;
  while (solved && !is_done(self, limits)) solved = iterate(self, map, error);
  self->progress.first = 0;
  if (!solved) return false;
  *result = (GmresResult){(int)self->progress.applications, self->progress.reduction};
  vector_copy(map->size, self->solution, vector);
  krylov_basis_add(&self->basis, self->length, self->weights, vector);
  return true;
}
