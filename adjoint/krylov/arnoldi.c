// G. W. Stewart, A Krylov-Schur algorithm for large eigenproblems, SIAM J. Matrix Anal. Appl. 23
// (2001).
#include "adjoint/krylov/arnoldi.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/parallel.h"
#include "base/vector.h"

// The dense work grows as the cube of the basis, so beyond this length some steps go without it.
enum { SHORT_BASIS = 100 };

int arnoldi_least_subspace(int count) {
  return 2 * count + 2;
}

static size_t projection_size(ArnoldiSizes sizes) {
  return (size_t)sizes.subspace * (sizes.subspace + 1);
}

static size_t weights_size(ArnoldiSizes sizes) {
  return 2 * (size_t)sizes.count * sizes.subspace;
}

void arnoldi_init(Arnoldi *self, StateParts *parts, Slices vector, ArnoldiSizes sizes) {
  const size_t size = slices_size(vector);
  Pool *pool = parts->pool;
  *self = (Arnoldi){.sizes = sizes,
                    .values = pool_take(pool, sizes.count, sizeof *self->values),
                    .progress = pool_take(pool, 1, sizeof *self->progress),
                    .image = pool_doubles(pool, size),
                    .last_row = pool_doubles(pool, sizes.subspace)};
  krylov_basis_init(&self->basis, pool, size, sizes.subspace + 1, NULL);
  schur_init(&self->schur, pool, sizes.subspace);
  if (self->progress) {
    self->applications = &self->progress->applications;
    self->restarts = &self->progress->restarts;
  }
  parts_add_plain(parts, "arnoldi_progress", self->progress, sizeof *self->progress);
  parts_add_plain(parts, "arnoldi_found", &self->found, sizeof self->found);
  parts_add_plain(parts, "arnoldi_exhausted", &self->exhausted, sizeof self->exhausted);
  parts_add_plain(parts, "arnoldi_values", self->values, sizes.count * sizeof *self->values);
  parts_add_plain(parts, "arnoldi_rivals", self->rivals, sizeof self->rivals);
  self->weights = parts_add_numbers(parts, "arnoldi_weights", weights_size(sizes));
  self->projection = parts_add_numbers(parts, "arnoldi_projection", projection_size(sizes));
  parts_add_sliced(parts, "arnoldi_basis", self->basis.vectors, sizes.subspace + 1, vector);
}

static int length_of(const Arnoldi *self) {
  return (int)self->progress->length;
}

static double *next_vector(const Arnoldi *self) {
  return krylov_basis_vector(&self->basis, length_of(self));
}

static double *column_of(const Arnoldi *self, int column) {
  return self->projection + (size_t)column * (self->sizes.subspace + 1);
}

static double *weights_of(const Arnoldi *self, int index, int part) {
  return self->weights + (size_t)(2 * index + part) * self->sizes.subspace;
}

// What the basis lacks of a vector becomes the next. Returns its length.
static double take_next(Arnoldi *self, MPI_Comm comm, const double *vector, double *along) {
  double *next = next_vector(self);
  vector_copy(self->basis.size, vector, next);
  const double rest = krylov_basis_orthonormalize(&self->basis, comm, length_of(self), next, along);
  self->progress->has_next = rest != 0;
  return rest;
}

void arnoldi_start(Arnoldi *self, const LinearMap *map, const double *start) {
  *self->progress = (ArnoldiProgress){0};
  self->found = 0;
  self->exhausted = false;
  memset(self->values, 0, self->sizes.count * sizeof *self->values);
  vector_zero(projection_size(self->sizes), self->projection);
  // A shortage of memory then shows at once, and not hours later.
  vector_zero((self->sizes.subspace + 1) * self->basis.size, self->basis.vectors);
  take_next(self, map->comm, start, NULL);
}

// Factors the square part of H, and sets the row below it aside.
static bool factor(Arnoldi *self, Error *error) {
  const int length = length_of(self);
  for (int j = 0; j < length; j++) {
    vector_copy(length, column_of(self, j), self->schur.form + j * length);
    self->last_row[j] = column_of(self, j)[length];
  }
  return schur_factor(&self->schur, length, self->sizes.symmetric, error);
}

static int wanted_blocks(const Arnoldi *self) {
  return self->schur.block_count < self->sizes.count ? self->schur.block_count : self->sizes.count;
}

// Keeps the Schur vectors of the wanted values, and half of the others, which shield those from
// their neighbours.
static bool restart(Arnoldi *self, Error *error) {
  if (!factor(self, error)) return false;
  Schur *schur = &self->schur;
  const int length = length_of(self);
  int wanted = 0;
  for (int i = 0; i < wanted_blocks(self); i++)
    wanted += schur_block_width(schur, schur->blocks[i]);
  const int kept = schur_bring_forward(schur, true, (wanted + length) / 2);
  krylov_basis_recombine(&self->basis, length, kept, schur->vectors);
  vector_copy(self->basis.size, next_vector(self), krylov_basis_vector(&self->basis, kept));
  vector_zero(projection_size(self->sizes), self->projection);
  for (int j = 0; j < kept; j++) {
    vector_copy(kept, schur->form + j * length, column_of(self, j));
    column_of(self, j)[kept] = vector_dot(length, self->last_row, schur->vectors + j * length);
  }
  self->progress->length = kept;
  self->progress->restarts++;
  return true;
}

// Gives the weights of its vector too, unless they are NULL: [real, imaginary][subspace].
static RitzValue find_value(const Arnoldi *self, int index, double *weights) {
  const Schur *schur = &self->schur;
  const int length = schur->size, column = schur->blocks[index];
  const int width = schur_block_width(schur, column);
  const double *vector = schur->eigenvectors + column * length;
  const double norm = sqrt(vector_dot(width * length, vector, vector));
  double misfit = 0;
  for (int part = 0; part < width; part++) {
    if (weights)
      vector_add(length, 1 / norm, vector + part * length, weights + part * self->sizes.subspace);
    misfit = hypot(misfit, vector_dot(length, self->last_row, vector + part * length) / norm);
  }
  const double complex value = schur->real[column] + I * schur->imaginary[column];
  return (RitzValue){value, misfit == 0 ? 0 : misfit / cabs(value)};
}

static bool update_values(Arnoldi *self, Error *error) {
  if (!factor(self, error)) return false;
  schur_find_eigenvectors(&self->schur);
  vector_zero(weights_size(self->sizes), self->weights);
  self->found = wanted_blocks(self);
  for (int i = 0; i < self->found; i++)
    self->values[i] = find_value(self, i, weights_of(self, i, 0));
  for (int i = 0; i < ARNOLDI_RIVALS; i++)
    self->rivals[i] = self->found + i < self->schur.block_count
                          ? find_value(self, self->found + i, NULL)
                          : (RitzValue){0};
  return true;
}

static bool update_is_due(const Arnoldi *self) {
  const int length = length_of(self);
  return length <= SHORT_BASIS || length == self->sizes.subspace || !self->progress->has_next ||
         length % (2 * length / SHORT_BASIS) == 0;
}

// Goes on from the image of noise. Unlike noise itself, that meets the constraints of the map.
static bool leave_invariant_subspace(Arnoldi *self, const LinearMap *map, Error *error) {
  const uint64_t seed = hash_mix(hash_mix(0, *self->applications), parallel_rank(map->comm));
  double *noise = next_vector(self);
  for (size_t i = 0; i < map->size; i++) noise[i] = hash_to_real(hash_mix(seed, i));
  if (!linear_map_apply(map, noise, self->image, error)) return false;
  self->progress->applications++;
  self->exhausted = take_next(self, map->comm, self->image, NULL) == 0;
  return true;
}

bool arnoldi_step(Arnoldi *self, const LinearMap *map, Error *error) {
  if (self->exhausted) return true;
  if (!self->progress->has_next) return leave_invariant_subspace(self, map, error);
  // A restart keeps the next vector, so it can wait until the map has succeeded.
  if (!linear_map_apply(map, next_vector(self), self->image, error)) return false;
  const bool full = length_of(self) == self->sizes.subspace;
  if (full && !restart(self, error)) return false;
  double *column = column_of(self, length_of(self));
  self->progress->applications++;
  self->progress->length++;
  column[length_of(self)] = take_next(self, map->comm, self->image, column);
  return !(full || update_is_due(self)) || update_values(self, error);
}

int arnoldi_count_converged(const Arnoldi *self, double tolerance) {
  int count = 0;
  while (count < self->found && self->values[count].residual <= tolerance) count++;
  return count;
}

double arnoldi_challenge(const Arnoldi *self, double tolerance) {
  double largest = 0;
  for (const RitzValue *rival = self->rivals; rival < self->rivals + ARNOLDI_RIVALS; rival++)
    if (rival->residual > tolerance)
      largest = fmax(largest, cabs(rival->value) * (1 + rival->residual));
  return largest;
}

void arnoldi_vector(const Arnoldi *self, int index, double *real, double *imaginary) {
  double *const parts[] = {real, imaginary};
  for (int part = 0; part < 2 && parts[part]; part++) {
    vector_zero(self->basis.size, parts[part]);
    krylov_basis_add(&self->basis, length_of(self), weights_of(self, index, part), parts[part]);
  }
}
