// A small integer hash, SplitMix64, for the digests of a run and for seeded random fields. Stored
// runs depend on its values, so they cannot change.
#ifndef NEKADJ_BASE_HASH_H
#define NEKADJ_BASE_HASH_H

#include <stdint.h>

// Folds a word into a hash, by one step of Steele, Lea and Flood's SplitMix64.
static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
  uint64_t z = (hash ^ word) + UINT64_C(0x9e3779b97f4a7c15);
  z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
  return z ^ (z >> 31);
}

// Maps a hash to a number that is uniform in [-1, 1).
static inline double hash_to_real(uint64_t hash) {
  return (double)(hash >> 11) * 0x1p-52 - 1;
}

#endif
