#include "app/resume/step_rule.h"

static const char KEY[] = "looks_ahead";

static bool settle(const Folder *folder, Identity *identity, bool *looks_ahead, Error *error) {
  if (folder->found.start == START_RESUMED || folder->found.start == START_SEARCH_RESUMED) {
    Record record;
    const char *place = folder->found.extends ? folder->root : folder->path.text;
    if (!record_read(place, &record, error)) return false;
    *looks_ahead = json_is_true(json_object_get(record.identity, KEY));
    json_decref(record.identity);
  }
  return json_object_set_new(identity->root, KEY, json_boolean(*looks_ahead)) == 0 ||
         error_set(error, ERROR_RUN, "out of memory for the case");
}

bool step_rule_settle(const Folder *folder, Identity *identity, Flow *flow, Error *error) {
  if (!flow->stepping.variable) return true;
  bool looks_ahead = true;
  const bool settled = !folder->keeper || settle(folder, identity, &looks_ahead, error);
  MPI_Bcast(&looks_ahead, 1, MPI_C_BOOL, 0, folder->comm);
  flow->stepping.ignores_data = !looks_ahead;
  return error_agree(folder->comm, settled, error);
}
