#include "app/resume/step_rule.h"

// A new run follows every rule. One that is resumed follows those that its record has.
static bool read_rule(const Folder *folder, Identity *identity, const char *key, bool *holds,
                      Error *error) {
  if (folder->found.start == START_RESUMED || folder->found.start == START_SEARCH_RESUMED) {
    Record record;
    const char *place = folder->found.extends ? folder->root : folder->path.text;
    if (!record_read(place, &record, error)) return false;
    *holds = json_is_true(json_object_get(record.identity, key));
    json_decref(record.identity);
  }
  return json_object_set_new(identity->root, key, json_boolean(*holds)) == 0 ||
         error_set(error, ERROR_RUN, "out of memory for the case");
}

static bool settle(const Folder *folder, Identity *identity, const char *key, bool *predates,
                   Error *error) {
  bool holds = true;
  const bool settled = !folder->is_writer || read_rule(folder, identity, key, &holds, error);
  MPI_Bcast(&holds, 1, MPI_C_BOOL, 0, folder->comm);
  *predates = !holds;
  return error_agree(folder->comm, settled, error);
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
