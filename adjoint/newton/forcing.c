#include "adjoint/newton/forcing.h"

#include <math.h>

#include "base/vector.h"

// A period that is typed with four or five digits leaves less than this share of the data.
static const double MOST_MISMATCH = 1e-3;
// Shares of the period, none of which a symmetry of the data would single out.
static const double INSTANTS[] = {0.137, 0.419, 0.771};

enum { KINDS = 3 };
static const char *const KIND_NAMES[KINDS] = {"source", "boundary values", "boundary flux"};

bool forcing_is_unsteady(const FlowData *data) {
  bool unsteady = false;
  for (int i = 0; i < data->operators->field_count; i++) {
    const Field *field = &data->operators->fields[i];
    unsteady |= field_source_is_unsteady(field->given) || field->boundary->unsteady ||
                data->fields[i].flux.unsteady;
  }
  return unsteady;
}

// One kind of a field's data, as they were last sampled; or NULL.
static const double *array_of(const FlowData *data, int field, int kind) {
  const FieldData *own = &data->fields[field];
  return (const double *[KINDS]){own->source, own->boundary.values, own->flux.load}[kind];
}

// `earlier` is scratch for one field.
static bool check_array(FlowData *data, const double *values, double period, int field, int kind,
                        double *earlier, Error *error) {
  const Field *about = &data->operators->fields[field];
  const size_t size = about->space.field_size;
  const double *array = array_of(data, field, kind);
  double whole = 0, mismatch = 0;
  for (size_t i = 0; i < sizeof INSTANTS / sizeof *INSTANTS; i++) {
    const double time = data->stepping.start_time + INSTANTS[i] * period;
    if (!flow_data_update(data, values, time, time, error)) return false;
    if (array) vector_copy(size, array, earlier);
    if (!flow_data_update(data, values, time + period, time + period, error)) return false;
    if (!array) continue;
    whole += vector_dot(size, earlier, earlier);
    vector_add(size, -1, array, earlier);
    mismatch += vector_dot(size, earlier, earlier);
  }
  const Mesh *mesh = about->space.mesh;
  const double share = sqrt(mesh_sum(mesh, mismatch) / mesh_sum(mesh, whole));
  return !(share > MOST_MISMATCH) ||
         error_set(error, ERROR_INPUT,
                   "the flow is forced, so the run's length must be its period; but after %.9g the "
                   "%s's %s had changed by a share of %.1e. Make endTime a period of the data",
                   period, about->given->name,
                   field == FIELD_VELOCITY && kind == 0 ? "force" : KIND_NAMES[kind], share);
}

bool forcing_check_period(FlowData *data, const double *values, double period, Error *error) {
  const Space *space = data->operators->space;
  Pool pool = {0};
  double *scratch = pool_doubles(&pool, space->field_size);
  bool repeats = pool_agree(&pool, space->mesh->comm, error);
  for (int i = 0; repeats && i < KINDS * data->operators->field_count; i++)
    repeats = check_array(data, values, period, i / KINDS, i % KINDS, scratch, error);
  pool_free(&pool);
  return repeats;
}
