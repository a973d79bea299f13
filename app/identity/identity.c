#include "app/identity/identity.h"

#include <string.h>

#include "app/identity/digest.h"
#include "app/identity/identity_case.h"
#include "app/identity/identity_mesh.h"
#include "app/identity/partitions.h"
#include "app/json.h"
#include "base/hash.h"
#include "base/vector.h"
#include "io/case/case_signals.h"
#include "io/text/text.h"
#include "sem/mesh/field_sum.h"

static void store_digest(Identity *identity, const char *name, Digest digest) {
  json_object_set_new(json_object_get(identity->root, "data"), name,
                      json_pack("[ff]", digest.rms, digest.probe));
}

// Of data that rounding may change.
static void add_digest(Identity *identity, const char *name, Digest digest) {
  store_digest(identity, name, digest);
  identity->data_bits = hash_mix(identity->data_bits, digest.bits);
}

// A sum does not show a term whose factor is zero, but its gradient does.
static void add_terms(Identity *identity, const Mesh *mesh, const VectorFunction *function,
                      const char *owner, double *scratch) {
  const FieldSum *sum = function->sum;
  for (int term = 0; sum && term < sum->count; term++) {
    char name[256];
    snprintf(name, sizeof name, "stored field %d of the %s", term + 1, owner);
    add_digest(identity, name,
               digest_components(mesh, sum->components, field_sum_term(sum, term), scratch));
  }
}

static void add_sums(Identity *identity, const Settings *settings, const Mesh *mesh,
                     const FieldProblem *field, const ScalarCodes *codes, double *scratch) {
  char owner[128];
  snprintf(owner, sizeof owner, "initial %s", field->name);
  add_terms(identity, mesh, &field->initial, owner, scratch);
  snprintf(owner, sizeof owner, "source of the %s", field->name);
  add_terms(identity, mesh, &field->source, field->components > 1 ? "force" : owner, scratch);
  for (int b = 0; b < (codes ? codes->piece_count : settings->problem.boundary_count); b++) {
    snprintf(owner, sizeof owner, "%s on '%s'", field->name,
             settings->boundary_names[codes ? scalar_codes_boundary(codes, b) : b].name);
    if (codes && codes->code_count > 1)
      text_append(owner, sizeof owner, " and '%s'", scalar_codes_code(codes, b));
    add_terms(identity, mesh, &field->boundaries[b].value, owner, scratch);
  }
}

static bool add_scalar(Identity *identity, const Settings *settings, const Simulation *simulation,
                       int index, double *scratch, Error *error) {
  const Flow *flow = &simulation->flow;
  const Field *field = &flow->operators->fields[index];
  if (!space_sample(&field->space, &field->given->source, flow->stepping.start_time,
                    flow->work.load, error))
    return false;
  const struct {
    const char *kind;
    const double *values;
  } data[] = {{"initial", simulation->initial + field->start},
              {"boundary", flow->data->fields[index].boundary.values},
              {"source of the", flow->work.load}};
  char name[64];
  for (size_t i = 0; i < sizeof data / sizeof *data; i++) {
    snprintf(name, sizeof name, "%s %s", data[i].kind, field->given->name);
    add_digest(identity, name, digest_components(simulation->mesh, 1, data[i].values, scratch));
  }
  const ScalarCodes *codes = &settings->codes[index - 1];
  snprintf(name, sizeof name, "mesh's list of codes for the %s", field->given->name);
  store_digest(identity, name, identity_of_codes(codes));
  add_sums(identity, settings, simulation->mesh, field->given, codes, scratch);
  return true;
}

static void add_signal(Identity *identity, const Signal *signal) {
  char name[256];
  snprintf(name, sizeof name, "signal '%s'", signal->name);
  add_digest(identity, name, digest_array(signal->knots.count, signal->values));
}

static bool add_target(Identity *identity, const Flow *flow, const Term *term, double *scratch,
                       Error *error) {
  const Mesh *mesh = flow->space->mesh;
  char name[128] = "target", timing[160];
  if (term->name) text_append(name, sizeof name, " of '%s'", term->name);
  snprintf(timing, sizeof timing, "timing of the %s", name);
  add_terms(identity, mesh, &term->target, name, scratch);
  const ProbeRecord *record = &term->record;
  const size_t readings = (size_t)record->row_count * record->probe_count * mesh->dimension;
  if (readings > 0) {
    add_digest(identity, name, digest_array(readings, record->velocities));
    add_digest(identity, timing, digest_array(record->row_count, record->times));
  }
  if (function_is_zero(&term->target)) return true;
  const Space *measured = &flow->operators->fields[term->field].space;
  if (!space_sample(measured, &term->target, flow->stepping.start_time, flow->work.load, error))
    return false;
  add_digest(identity, name,
             digest_components(mesh, measured->components, flow->work.load, scratch));
  return true;
}

// Whatever can come from a file, which may change while the case stays as it is. The names are
// those of the messages.
static bool add_data(Identity *identity, const Settings *settings, const Simulation *simulation,
                     const Goal *goal, double *scratch, Error *error) {
  const Mesh *mesh = simulation->mesh;
  const Flow *flow = &simulation->flow;
  const Field *velocity = &flow->operators->fields[FIELD_VELOCITY];
  const double start = flow->stepping.start_time;
  add_digest(identity, "mesh", digest_field(mesh, NULL, scratch));
  store_digest(identity, "connectivity of the mesh",
               identity_of_connections(flow->space, flow->work.load, scratch));
  store_digest(identity, "assignment of faces to boundaries",
               identity_of_faces(mesh, &flow->operators->problem, settings->boundary_names));
  add_digest(identity, "initial field", digest_field(mesh, simulation->initial, scratch));
  add_digest(identity, "start time", (Digest){.probe = start});
  add_digest(identity, "boundary velocity",
             digest_field(mesh, flow->data->fields[FIELD_VELOCITY].boundary.values, scratch));
  vector_fill(flow->space->field_size, 1, flow->work.load);
  boundary_mask(velocity->boundary, flow->work.load);
  add_digest(identity, "extent of the boundaries", digest_field(mesh, flow->work.load, scratch));
  if (!space_sample(flow->space, &velocity->given->source, start, flow->work.load, error))
    return false;
  add_digest(identity, "force", digest_field(mesh, flow->work.load, scratch));
  add_sums(identity, settings, mesh, velocity->given, NULL, scratch);
  for (int i = 1; i < flow->operators->field_count; i++)
    if (!add_scalar(identity, settings, simulation, i, scratch, error)) return false;
  for (int i = 0; i < case_signal_count(settings->file); i++)
    add_signal(identity, case_signal(settings->file, i));
  for (int i = 0; i < goal->term_count; i++)
    if (!add_target(identity, flow, &goal->terms[i], scratch, error)) return false;
  return true;
}

bool identity_init(Identity *identity, const char *command, const Settings *settings,
                   const Simulation *simulation, const Goal *goal, Error *error) {
  const Mesh *mesh = simulation->mesh;
  *identity = (Identity){.root = json_pack("{ss so s{} ss}", "command", command, "case",
                                           identity_of_case(settings->file), "data", "solver",
                                           simulation->solver->name),
                         .mesh = mesh};
  partitions_describe(mesh, identity->root);
  if (strstr(command, "check")) json_object_set_new(identity->root, IDENTITY_RESUMES, json_true());
  Pool pool = {0};
  double *scratch = pool_doubles(&pool, 3 * (size_t)mesh->element_size);
  const bool made = pool_check(&pool, error) &&
                    (identity->root || error_set(error, ERROR_RUN, "out of memory for the case"));
  const bool described = error_agree(mesh->comm, made, error) &&
                         add_data(identity, settings, simulation, goal, scratch, error);
  pool_free(&pool);
  return described;
}

void identity_free(Identity *identity) {
  json_decref(identity->root);
  *identity = (Identity){0};
}

static void add_changed_key(void *error, const char *name, const char *was, const char *is) {
  error_suffix(error, "\n  %s was %.200s, and is now %.200s", name, was ? was : "absent",
               is ? is : "absent");
}

static Digest digest_from(const json_t *pair) {
  return (Digest){.rms = json_number_value(json_array_get(pair, 0)),
                  .probe = json_number_value(json_array_get(pair, 1))};
}

// A digest that only this release takes has nothing to differ from.
static void compare_data(json_t *data, const json_t *stored, Error *error) {
  const char *name = NULL;
  json_t *pair = NULL;
  json_object_foreach(data, name, pair) {
    const json_t *old = json_object_get(stored, name);
    if (!old || digests_agree(digest_from(old), digest_from(pair))) continue;
    error_suffix(error, "\n  the %s has changed", name);
    if (!strcmp(name, "mesh")) return; // and with it every field
  }
}

bool identity_matches(const Identity *identity, const json_t *stored, bool finished, Error *error) {
  const json_t *now = identity->root;
  error_set(error, ERROR_INPUT, "%s", "");
  if (strcmp(json_text_at(stored, "command"), json_text_at(now, "command")) != 0)
    add_changed_key(error, "the command", json_text_at(stored, "command"),
                    json_text_at(now, "command"));
  identity_compare_cases(json_object_get(stored, "case"), json_object_get(now, "case"),
                         json_text_at(now, "command"), finished, add_changed_key, error);
  compare_data(json_object_get(now, "data"), json_object_get(stored, "data"), error);
  return !error->message[0];
}
