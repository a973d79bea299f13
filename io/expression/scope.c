#include "io/expression/scope.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
  const char *text;
  size_t length;
} Name;

static int compare_to_entry(const void *key, const void *entry) {
  const Name *name = key;
  const char *known = **(const char *const *const *)entry;
  const int order = strncasecmp(name->text, known, name->length);
  return order != 0 ? order : -(known[name->length] != '\0');
}

static int compare_entries(const void *left, const void *right) {
  const char *text = **(const char *const *const *)left;
  return compare_to_entry(&(Name){text, strlen(text)}, right);
}

Scope scope_create(Pool *pool, int count, int column_count, const char *const *names) {
  const Scope scope = {.count = count,
                       .column_count = column_count,
                       .names = names,
                       .values = pool_doubles(pool, count),
                       .active = pool_take(pool, count, sizeof(bool)),
                       .sorted = pool_take(pool, count, sizeof(names))};
  if (!scope.sorted) return scope;
  for (int i = 0; i < count; i++) scope.sorted[i] = &names[i];
  qsort(scope.sorted, count, sizeof(names), compare_entries);
  return scope;
}

int scope_find(const Scope *scope, const char *name, size_t length) {
  const char *const *const *found = bsearch(&(Name){name, length}, scope->sorted, scope->count,
                                            sizeof(scope->names), compare_to_entry);
  return found ? (int)(*found - scope->names) : -1;
}
