#include "adjoint/verify/journal.h"

#include <math.h>

void journal_init(Journal *self, Pool *pool, int64_t capacity) {
  *self = (Journal){.parts = {.pool = pool}, .capacity = capacity};
  parts_add_plain(&self->parts, "count", &self->count, sizeof self->count);
  self->values = parts_add_numbers(&self->parts, "values", capacity);
}

bool journal_recall(Journal *self, double *value) {
  const int64_t index = self->asked++;
  if (index >= self->count || isnan(self->values[index])) return false;
  *value = self->values[index];
  return true;
}

bool journal_keep(Journal *self, double value, Error *error) {
  if (self->asked <= self->count || self->count == self->capacity) return true;
  self->values[self->count++] = value;
  return watch_rest(&self->watch, false, error);
}
