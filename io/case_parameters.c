// [PARAMETERS]: constants that may use one another, in any order.
#include <math.h>
#include <string.h>

#include "io/case_private.h"
#include "io/text.h"

static const char *const VARIABLES[SCOPE_FIRST_PARAMETER] = {"x", "y", "z", "t"};
static const char *const CONTROLS[] = {"initial", "force", "boundary", "viscosity"};

static bool is_parameter(const CaseEntry *entry) {
  return text_equal(entry->section, "PARAMETERS");
}

static bool check_name(const char *name, Error *error) {
  if (!name[0] || name[text_name_length(name)])
    return error_set(error, ERROR_INPUT,
                     "a parameter's name is a letter followed by letters, digits or '_'");
  const char *owner = expression_is_builtin(name) ? "a built-in function or constant" : NULL;
  for (int i = 0; i < SCOPE_FIRST_PARAMETER; i++)
    if (text_equal(name, VARIABLES[i])) owner = "a variable";
  for (size_t i = 0; i < sizeof CONTROLS / sizeof *CONTROLS; i++)
    if (text_equal(name, CONTROLS[i])) owner = "a built-in control";
  return !owner || error_set(error, ERROR_INPUT, "a parameter may not take the name of %s", owner);
}

static bool blame(const CaseFile *file, const char *name, Error *error) {
  return case_file_blame(file, "PARAMETERS", name, error);
}

static bool build_scope(CaseFile *file, Error *error) {
  size_t count = SCOPE_FIRST_PARAMETER;
  for (const CaseEntry *entry = file->entries; entry; entry = entry->next)
    count += is_parameter(entry);
  Scope *scope = &file->scope;
  scope->names = pool_take(&file->pool, count, sizeof *scope->names);
  scope->values = pool_doubles(&file->pool, count);
  file->resolved = pool_take(&file->pool, count, sizeof *file->resolved);
  if (!pool_check(&file->pool, error)) return false;
  memcpy(scope->names, VARIABLES, sizeof VARIABLES);
  scope->count = SCOPE_FIRST_PARAMETER;
  for (const CaseEntry *entry = file->entries; entry; entry = entry->next) {
    if (!is_parameter(entry)) continue;
    if (!check_name(entry->key, error)) return blame(file, entry->key, error);
    scope->names[scope->count++] = entry->key;
  }
  return true;
}

bool case_constant_create(const CaseFile *file, const char *text, Expression **constant,
                          Error *error) {
  if (!expression_create(text, &file->scope, constant, error)) return false;
  for (int i = 0; i < SCOPE_FIRST_PARAMETER; i++)
    if (expression_uses(*constant, i)) {
      expression_destroy(constant);
      return error_set(error, ERROR_INPUT, "a constant cannot depend on '%s'", VARIABLES[i]);
    }
  return true;
}

// `pending` holds, by index in the scope, the formula of each parameter that has no value yet.
// Returns the first such parameter that this one uses, or 0.
static int awaited(const Scope *scope, Expression *const *pending, int index) {
  for (int i = SCOPE_FIRST_PARAMETER; i < scope->count; i++)
    if (pending[i] && expression_uses(pending[index], i)) return i;
  return 0;
}

static bool refuse_cycle(const CaseFile *file, Expression *const *pending, int start,
                         Error *error) {
  const Scope *scope = &file->scope;
  char chain[1024] = "";
  int index = start;
  do {
    text_append(chain, sizeof chain, "%s -> ", scope->names[index]);
    index = awaited(scope, pending, index);
  } while (index != start);
  error_set(error, ERROR_INPUT, "it depends on itself: %s%s", chain, scope->names[start]);
  return blame(file, scope->names[start], error);
}

// Follows what the parameter waits for to one that waits for nothing, and evaluates that one.
static bool evaluate_next(CaseFile *file, Expression **pending, int index, Error *error) {
  Scope *scope = &file->scope;
  for (int hops = 0; awaited(scope, pending, index); hops++) {
    if (hops == scope->count) return refuse_cycle(file, pending, index, error);
    index = awaited(scope, pending, index);
  }
  scope->values[index] = expression_evaluate(pending[index]);
  expression_destroy(&pending[index]);
  file->resolved[file->resolved_count++] = index;
  if (isfinite(scope->values[index])) return true;
  error_set(error, ERROR_INPUT, "the value is not finite");
  return blame(file, scope->names[index], error);
}

static bool evaluate_all(CaseFile *file, Expression **pending, Error *error) {
  const Scope *scope = &file->scope;
  for (int i = SCOPE_FIRST_PARAMETER; i < scope->count; i++) {
    const CaseEntry *entry = case_entry_find(file, "PARAMETERS", scope->names[i]);
    if (!case_constant_create(file, entry->text, &pending[i], error))
      return blame(file, entry->key, error);
  }
  for (int i = SCOPE_FIRST_PARAMETER; i < scope->count; i++)
    while (pending[i])
      if (!evaluate_next(file, pending, i, error)) return false;
  return true;
}

bool case_parameters_resolve(CaseFile *file, Error *error) {
  if (!build_scope(file, error)) return false;
  Expression **pending = pool_take(&file->pool, (size_t)file->scope.count, sizeof(Expression *));
  if (!pending) return pool_check(&file->pool, error);
  const bool ok = evaluate_all(file, pending, error);
  for (int i = 0; i < file->scope.count; i++) expression_destroy(&pending[i]);
  return ok;
}
