#include "app/identity/digest.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/parallel.h"

// Another compiler or maths library moves a sampled field by a few units in its last place. The
// floor is for fields that are nothing but such rounding, as sin(pi x) is at x = 1.
static const double RELATIVE_ROUNDING = 1e-12, ABSOLUTE_ROUNDING = 1e-15;

static uint64_t sum_words(MPI_Comm comm, uint64_t word) {
  MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_UINT64_T, MPI_SUM, comm);
  return word;
}

typedef struct {
  long double squares, probe;
  uint64_t bits;
} Sums;

static void add_value(Sums *sums, uint64_t place, double value) {
  const uint64_t key = hash_mix(0, place);
  uint64_t word = 0;
  memcpy(&word, &value, sizeof word);
  sums->bits += hash_mix(key, word);
  sums->squares += value * value;
  sums->probe += value * hash_to_real(key);
}

// What a NaN counts as. It is of the numbers' size, so that it neither hides them nor hides among
// them, and its factor is not round, so that filling the gap does not give the same.
static double find_stand_in(size_t count, const double *values) {
  double largest = 0;
  for (size_t i = 0; i < count; i++) largest = fmax(largest, fabs(values[i]));
  return 2.718281828459045 * (largest > 0 ? largest : 1);
}

Digest digest_array(size_t count, const double *values) {
  const double stand_in = find_stand_in(count, values);
  Sums sums = {0};
  for (size_t i = 0; i < count; i++) add_value(&sums, i, isnan(values[i]) ? stand_in : values[i]);
  return (Digest){sqrt((double)sums.squares / (double)count),
                  (double)sums.probe / sqrt((double)count), sums.bits};
}

Digest digest_field(const Mesh *mesh, const double *field, double *scratch) {
  return digest_components(mesh, mesh->dimension, field, scratch);
}

Digest digest_components(const Mesh *mesh, int components, const double *field, double *scratch) {
  const int size = components * mesh->element_size;
  Sums sums = {0};
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    if (field)
      mesh_gather(mesh, element, components, field, scratch);
    else
      mesh_element_positions(mesh, element, scratch);
    for (int i = 0; i < size; i++)
      add_value(&sums, (uint64_t)(mesh->element_ids[element] * size + i), scratch[i]);
  }
  const double count = (double)mesh->total_elements * size;
  return (Digest){.rms = sqrt(parallel_sum(mesh->comm, (double)sums.squares) / count),
                  .probe = parallel_sum(mesh->comm, (double)sums.probe) / sqrt(count),
                  .bits = sum_words(mesh->comm, sums.bits)};
}

bool digests_agree(Digest a, Digest b) {
  const double rounding = RELATIVE_ROUNDING * fmax(a.rms, b.rms) + ABSOLUTE_ROUNDING;
  return fabs(a.rms - b.rms) <= rounding && fabs(a.probe - b.probe) <= rounding;
}
