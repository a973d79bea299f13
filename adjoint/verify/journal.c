#include "adjoint/verify/journal.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"

void journal_init(Journal *self, Pool *pool, int64_t capacity) {
  *self = (Journal){.parts = {.pool = pool}, .capacity = capacity};
  self->entries = pool_take(pool, capacity, sizeof *self->entries);
  parts_add_plain(&self->parts, "count", &self->count, sizeof self->count);
  parts_add_plain(&self->parts, "entries", self->entries, capacity * sizeof *self->entries);
}

static uint64_t hash_change(const Design *design, const double *change) {
  uint64_t hash = 0;
  for (size_t i = 0; i < design->size; i++) {
    uint64_t word = 0;
    memcpy(&word, &change[i], sizeof word);
    hash = hash_mix(hash, word);
  }
  mesh_reduce(design->flow->space->mesh, &hash, 1, MPI_UINT64_T, MPI_SUM);
  return hash;
}

bool journal_recall(Journal *self, const Design *design, const double *change, double *value) {
  const int64_t index = self->asked++;
  self->last_hash = hash_change(design, change);
  if (index < self->count && self->entries[index].hash != self->last_hash) self->count = index;
  if (index >= self->count || isnan(self->entries[index].value)) return false;
  *value = self->entries[index].value;
  return true;
}

bool journal_keep(Journal *self, double value, Error *error) {
  if (self->asked <= self->count || self->count == self->capacity) return true;
  self->entries[self->count++] = (JournalEntry){self->last_hash, value};
  return watch_rest(&self->watch, false, error);
}
