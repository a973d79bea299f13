#include "sem/solvers/iterative/history.h"

#include <float.h>
#include <math.h>

#include "base/vector.h"
#include "sem/solvers/iterative/multivector.h"

// A correction with less than this share of its energy outside the span has nothing new to say.
static const double LEAST_NOVELTY = 1e-6;

typedef struct {
  double cosine, sine;
} Rotation;

static Multivector vectors_of(const Space *space, const PressureHistory *history) {
  return (Multivector){space->pressure_size, history->count, history->vectors};
}

bool history_guess(const Space *space, const PressureHistory *history, double *amounts,
                   double *pressure) {
  multivector_dot(vectors_of(space, history), pressure, amounts);
  if (history->count > 0) mesh_sums(space->mesh, history->count, amounts);
  vector_zero(space->pressure_size, pressure);
  if (vector_dot(history->count, amounts, amounts) == 0) return false;
  multivector_add(vectors_of(space, history), 1, amounts, pressure);
  return true;
}

// A Givens rotation of a vector and the one that is carried to the front. What is left of the
// former goes to the place behind it, if there is one.
static void rotate(size_t length, Rotation by, const double *restrict vector,
                   double *restrict carried, double *restrict behind) {
  for (size_t i = 0; behind && i < length; i++)
    behind[i] = by.sine * vector[i] - by.cosine * carried[i];
  for (size_t i = 0; i < length; i++) carried[i] = by.cosine * vector[i] + by.sine * carried[i];
}

void history_learn(const Space *space, const PressureHistory *history, const double *amounts,
                   double *correction, const double *image) {
  const int count = history->count;
  const size_t size = space->pressure_size;
  if (count == 0) return;
  double known[MOST_HISTORY + 1];
  multivector_dot(vectors_of(space, history), image, known);
  known[count] = vector_dot(size, correction, image);
  mesh_sums(space->mesh, count + 1, known);
  const double novel = known[count] - vector_dot(count, known, known);
  if (!(novel > fmax(LEAST_NOVELTY * known[count], DBL_MIN / DBL_EPSILON))) return;

  // The novel part becomes one more vector, and rotations gather the solution into the first.
  Rotation rotations[MOST_HISTORY];
  double gathered = sqrt(novel);
  for (int j = count - 1; j >= 0; j--) {
    const double amount = amounts[j] + known[j], both = hypot(amount, gathered);
    rotations[j] = (Rotation){amount / both, gathered / both};
    gathered = both;
  }
  for (size_t at = 0; at < size; at += BLOCK_LENGTH) {
    const size_t length = block_length(size, at);
    double *carried = correction + at;
    for (int j = 0; j < count; j++)
      vector_add(length, -known[j], history->vectors[j] + at, carried);
    vector_scale(length, 1 / sqrt(novel), carried);
    for (int j = count - 1; j >= 0; j--)
      rotate(length, rotations[j], history->vectors[j] + at, carried,
             j + 1 < count ? history->vectors[j + 1] + at : NULL);
    vector_copy(length, carried, history->vectors[0] + at);
  }
}
