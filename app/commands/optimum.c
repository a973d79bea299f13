#include "app/commands/optimum.h"

#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "io/case/case_signals.h"
#include "io/case/case_stored.h"
#include "io/text/text.h"
#include "lib/case/case_text.h"
#include "lib/case/settings_controls.h"
#include "lib/case/settings_fields.h"

// A dataset of the results, as optimum.par names it. The path is relative, so the folder can move.
#define STORED(dataset) "fields.h5:" dataset

static bool refuse(const Settings *settings, const Control *control, const char *cause,
                   const char *name, Error *error) {
  return case_file_refuse(settings->file, "ADJOINT", "controls", error,
                          "optimum.par could not give the best '%s': %s%s", control->name, name,
                          cause);
}

bool optimum_accepts(const Settings *settings, Error *error) {
  static const char UNSTEADY[] = " depends on time, and a case cannot add a steady field to that; "
                                 "control parameters in it instead";
  static const char REACTS[] = " depends on the state, and a case cannot add a stored field to "
                               "that; control parameters in it instead";
  const Problem *problem = &settings->problem;
  for (int i = 0; i < settings->goal.control_count; i++) {
    const Control *control = &settings->goal.controls[i];
    if (control_is_field(control) && !settings->output.hdf5)
      return refuse(settings, control, " must include hdf5", "[OUTPUT] format", error);
    const FieldProblem *field = problem_field(problem, control->field);
    const FieldKeys *keys = settings_field_keys(settings, control->field);
    char key[64];
    snprintf(key, sizeof key, "[%s] %s", keys->section, keys->source);
    if (control->type->reaches == REACHES_SOURCE && field_source_varies(field))
      return refuse(settings, control, field->source.unsteady ? UNSTEADY : REACTS, key, error);
    for (int b = 0; control->type->reaches == REACHES_BOUNDARY && b < problem->boundary_count; b++)
      if (problem->velocity.boundaries[b].value.unsteady)
        return refuse(settings, control, UNSTEADY, settings->boundary_names[b].name, error);
  }
  return true;
}

static bool add_source(Run *run, const Control *control, Error *error) {
  const Flow *flow = &run->simulation.flow;
  const Field *field = &flow->operators->fields[control->field];
  double *source = pool_doubles(&run->pool, field->space.field_size);
  datasets_add_field(&run->datasets, FIELD_OPTIMUM, control->name, field, source);
  return pool_agree(&run->pool, run->job->comm, error) &&
         flow_data_sample_source(flow->data, control->field, NULL, flow->stepping.start_time,
                                 source, error);
}

// The best case has the change in its own data, so a cost there is measured from a target that is
// less by as much. Returns that change, or NULL for a term that needs no such target.
static const double *change_in(const Design *design, const Term *term) {
  const int control = term->control ? goal_find_control(&design->goal, term->control) : -1;
  return control < 0 ? NULL : design_part(design, design->change, control);
}

static bool add_target(Run *run, const Term *term, Error *error) {
  const Design *design = run->gradient->design;
  const Field *field = &design->flow->operators->fields[term->field];
  double *target = pool_doubles(&run->pool, field->space.field_size);
  const char *name = fields_target_name(&run->pool, term);
  if (!pool_agree(&run->pool, run->job->comm, error) ||
      !space_sample(&field->space, &term->target, design->flow->stepping.start_time, target, error))
    return false;
  vector_add(field->space.field_size, -1, change_in(design, term), target);
  datasets_add_field(&run->datasets, FIELD_OPTIMUM, name, field, target);
  return true;
}

static bool add_datasets(Run *run, Error *error) {
  const Design *design = run->gradient->design;
  for (int i = 0; i < run->goal.control_count; i++)
    if (control_is_field(&run->goal.controls[i]))
      datasets_add_field(&run->datasets, FIELD_CHANGE, run->goal.controls[i].name,
                         design_field(design, i), design_part(design, design->change, i));
  for (const Term *term = run->goal.terms; term < run->goal.terms + run->goal.term_count; term++)
    if (change_in(design, term) && !add_target(run, term, error)) return false;
  if (goal_find_control(&run->goal, &SHAPE_CONTROL) >= 0)
    datasets_add(&run->datasets, (Dataset){FIELD_OPTIMUM_SHAPE, DATASET_VELOCITY,
                                           run->simulation.total_displacement, 1, NULL});
  const FieldData *data = &run->simulation.flow.data->fields[FIELD_VELOCITY];
  if (data->change.boundary)
    datasets_add(&run->datasets, (Dataset){FIELD_OPTIMUM_BOUNDARY, DATASET_VELOCITY,
                                           data->boundary.values, 1, NULL});
  for (const Control *control = run->goal.controls;
       control < run->goal.controls + run->goal.control_count; control++)
    if (control->type->reaches == REACHES_SOURCE && !add_source(run, control, error)) return false;
  return true;
}

// As --set takes them.
typedef struct {
  Pool pool;
  int count;
  const char **texts;
} Overrides;

static void override_boundaries(Overrides *overrides, CaseFile *file) {
  const char *key = NULL;
  for (int i = 0; (key = case_file_key(file, "BOUNDARY", i)) != NULL; i++)
    if (text_equal_start(case_value(file, "BOUNDARY", key).text, "velocity", strlen("velocity")))
      overrides->texts[overrides->count++] = pool_format(
          &overrides->pool, "BOUNDARY.%s=velocity(file(" STORED(FIELD_OPTIMUM_BOUNDARY) "))", key);
}

static const char *override_of_signal(Pool *pool, const CaseFile *file, const Signal *signal) {
  enum { LONGEST_NUMBER = 32 };
  char *values = pool_take(pool, signal->knots.count, LONGEST_NUMBER), *end = values;
  for (int k = 0; values && k < signal->knots.count; k++)
    end += snprintf(end, LONGEST_NUMBER, "%s" TABLE_REAL, k > 0 ? ", " : "", signal->values[k]);
  return pool_format(pool, "%s.values=%s",
                     case_file_section(file, SIGNAL_PREFIX, case_signal_find(file, signal->name)),
                     values ? values : "");
}

// A start from the initial velocity takes the scalars that are stored beside it too.
static const char *override_of(Pool *pool, const Settings *settings, const Design *design, int i) {
  const Control *control = &design->goal.controls[i];
  const FieldKeys *keys = settings_field_keys(settings, control->field);
  if (control->signal) return override_of_signal(pool, settings->file, control->signal);
  if (control->type == &SHAPE_CONTROL)
    return "MESH.displacement=file(" STORED(FIELD_OPTIMUM_SHAPE) ")";
  if (control_is_number(control))
    return pool_format(pool, "%s.%s=" TABLE_REAL,
                       control->type->coefficient ? keys->section : "PARAMETERS", control->name,
                       settings_control_value(settings, design, i));
  if (control->type->reaches == REACHES_SOURCE)
    return pool_format(pool, "%s.%s=file(" STORED(FIELD_OPTIMUM) "/%s)", keys->section,
                       keys->source, control->name);
  if (!settings->start.path)
    return pool_format(pool, "%s.initial=file(" STORED(FIELD_INITIAL) "/%s)", keys->section,
                       design_field(design, i)->given->name);
  return pool_format(pool, "GENERAL.startFrom=" STORED(FIELD_INITIAL_VELOCITY) " time=" TABLE_REAL,
                     settings->stepping.start_time);
}

static bool list_overrides(Overrides *overrides, const Settings *settings, const Design *design,
                           Error *error) {
  const Goal *goal = &design->goal;
  Pool *pool = &overrides->pool;
  size_t most = goal->control_count + goal->term_count + 1;
  for (int i = 0; case_file_key(settings->file, "BOUNDARY", i); i++) most++;
  overrides->texts = pool_take(&overrides->pool, most, sizeof *overrides->texts);
  for (int i = 0; overrides->texts && i < design->goal.control_count; i++)
    if (design->goal.controls[i].type->reaches == REACHES_BOUNDARY)
      override_boundaries(overrides, settings->file);
    else
      overrides->texts[overrides->count++] = override_of(&overrides->pool, settings, design, i);
  for (int i = 0; overrides->texts && i < goal->term_count; i++)
    if (change_in(design, &goal->terms[i]))
      overrides->texts[overrides->count++] =
          pool_format(pool, "%s.target=file(" STORED(FIELD_OPTIMUM) "/%s)",
                      settings->term_sources[i].section, fields_target_name(pool, &goal->terms[i]));
  if (overrides->texts && design->reaches & REACHES_MESH &&
      (settings->start.path || case_stored_first(settings->file)))
    overrides->texts[overrides->count++] = "MESH.carryFields=yes";
  return pool_check(pool, error);
}

static bool print_optimum(const void *file, FILE *stream) {
  fputs("# The case with the best controls that nekadj optimize found.\n", stream);
  case_file_print(file, stream);
  return true;
}

static bool write_case(const Run *run, Error *error) {
  const Settings *settings = run->job->settings;
  const Path path = folder_file(&run->folder, "optimum.par");
  char *text = case_text(settings->file);
  if (!text) return error_set(error, ERROR_RUN, "out of memory for %s", path.text);
  Overrides overrides = {0};
  CaseFile *best = NULL;
  const bool written = list_overrides(&overrides, settings, run->gradient->design, error) &&
                       case_file_parse(path.text, text, strlen(text), overrides.count,
                                       overrides.texts, &best, error) &&
                       files_write(path.text, print_optimum, best, error);
  case_file_destroy(&best);
  pool_free(&overrides.pool);
  free(text);
  return written;
}

bool optimum_write(Run *run, Error *error) {
  return add_datasets(run, error) &&
         error_agree(run->job->comm, !run->folder.is_writer || write_case(run, error), error);
}
