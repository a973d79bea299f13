#include "app/resume/step_rule.h"

// A new run follows every rule. One that is resumed follows those that its record has.
static bool settle(const Folder *folder, Identity *identity, const char *key, bool *predates,
                   Error *error) {
  const Start start = folder->found.start;
  bool holds = (start != START_RESUMED && start != START_SEARCH_RESUMED) ||
               json_is_true(json_object_get(folder->earlier_identity, key));
  MPI_Bcast(&holds, 1, MPI_C_BOOL, 0, folder->comm);
  *predates = !holds;
  const bool noted = json_object_set_new(identity->root, key, json_boolean(holds)) == 0 ||
                     error_set(error, ERROR_RUN, "out of memory for the case");
  return error_agree(folder->comm, noted, error);
}

bool step_rule_settle(const Folder *folder, Identity *identity, Simulation *simulation,
                      Error *error) {
  Stepping *stepping = &simulation->flow.stepping;
  if (stepping->variable &&
      !settle(folder, identity, "looks_ahead", &stepping->ignores_data, error))
    return false;
  if (simulation->solver->exact) return true;
  if (!settle(folder, identity, "keeps_history", &stepping->keeps_no_history, error)) return false;
  // The state was declared with a history, and has not been used yet.
  if (stepping->keeps_no_history)
    flow_create_state(&simulation->flow, &simulation->pool, &simulation->sweep.state);
  return pool_agree(&simulation->pool, folder->comm, error);
}
