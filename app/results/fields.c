#include "app/results/fields.h"

#include <string.h>

#include "app/results/results.h"
#include "io/fields/nek_file.h"
#include "io/text/text.h"

enum { LONGEST_STEM = 160 };

static const Dataset *find_dataset(const Frame *frame, const char *name) {
  for (int i = 0; i < frame->dataset_count; i++)
    if (strcmp(frame->datasets[i].name, name) == 0) return &frame->datasets[i];
  return NULL;
}

typedef struct {
  char text[LONGEST_STEM + 64];
} Stem;

// Viewers read the stem as one word, and use it as a format.
static Stem nek_stem(const OutputRule *output, const char *suffix) {
  Stem stem;
  snprintf(stem.text, sizeof stem.text, "%.*s%s", LONGEST_STEM, output->stem, suffix);
  for (char *c = stem.text; *c; c++)
    if (text_is_blank(*c) || *c == '%' || *c == '/') *c = '_';
  return stem;
}

static bool is_free(const OutputRule *output, const char *folder, const char *group,
                    const char *name, Error *error) {
  char dataset[64];
  snprintf(dataset, sizeof dataset, "%s%s%s", group, name ? "/" : "", name ? name : "");
  return results_stem_is_free(folder, nek_stem(output, dataset).text, error);
}

const char *fields_target_name(Pool *pool, const Term *term) {
  return pool_format(pool, "%s_target", term->name ? term->name : "objective");
}

static bool optimum_has_room(const Settings *settings, const char *folder, Error *error) {
  const OutputRule *output = &settings->output;
  const Goal *goal = &settings->goal;
  Pool pool = {0};
  bool room = true;
  for (const ControlType *const *type = CONTROL_TYPES; room && *type; type++)
    room = (*type)->reaches != REACHES_SOURCE ||
           is_free(output, folder, FIELD_OPTIMUM, (*type)->name, error);
  for (int i = 0; room && i < goal->term_count; i++) {
    if (!goal->terms[i].control) continue;
    const char *name = fields_target_name(&pool, &goal->terms[i]);
    room = pool_check(&pool, error) && is_free(output, folder, FIELD_OPTIMUM, name, error);
  }
  pool_free(&pool);
  return room;
}

// Every array that stands alone. The flow's own files have no suffix.
bool fields_have_room(const Settings *settings, const char *folder, Error *error) {
  const OutputRule *output = &settings->output;
  if (!output->nek) return true;
  const struct {
    const char *name;
    bool possible;
  } datasets[] = {{"", true},
                  {FIELD_GRADIENT_DIFFERENCES, true},
                  {FIELD_GRADIENT_NORMAL, true},
                  {FIELD_INITIAL_POINTS, true},
                  {FIELD_OPTIMUM_SHAPE, true},
                  {FIELD_OPTIMUM_BOUNDARY, true},
                  {FIELD_FINAL_VORTICITY, output->vorticity},
                  {FIELD_FINAL_Q, output->q},
                  {FIELD_MEAN "/pressure", output->averages},
                  {FIELD_MEAN_STRESSES, output->averages}};
  bool room = true;
  for (size_t i = 0; room && i < sizeof datasets / sizeof *datasets; i++)
    room = !datasets[i].possible || is_free(output, folder, datasets[i].name, NULL, error);
  for (int i = 0; room && i < problem_field_count(&settings->problem); i++) {
    const char *name = problem_field(&settings->problem, i)->name;
    room = is_free(output, folder, FIELD_INITIAL, name, error) &&
           (!output->averages || is_free(output, folder, FIELD_MEAN, name, error));
  }
  for (const ControlType *const *type = CONTROL_TYPES; room && *type; type++)
    room = !(*type)->methods || (is_free(output, folder, FIELD_GRADIENT, (*type)->name, error) &&
                                 is_free(output, folder, FIELD_CHANGE, (*type)->name, error));
  return room && optimum_has_room(settings, folder, error);
}

static bool starts_with(const char *name, const char *start) {
  return strncmp(name, start, strlen(start)) == 0;
}

// The passive scalars follow one another in the list.
static bool write_flow(const OutputRule *output, const Space *space, const Frame *frame,
                       Error *error) {
  const Stem stem = nek_stem(output, "");
  NekFrame nek = {frame->folder,
                  stem.text,
                  frame->number,
                  frame->time,
                  frame->step,
                  .single = output->nek_single,
                  .velocity = find_dataset(frame, FIELD_FINAL_VELOCITY),
                  .pressure = find_dataset(frame, FIELD_FINAL_PRESSURE),
                  .temperature = find_dataset(frame, FIELD_FINAL_TEMPERATURE)};
  for (int i = 0; i < frame->dataset_count; i++)
    if (starts_with(frame->datasets[i].name, FIELD_FINAL_SCALAR) && nek.scalar_count++ == 0)
      nek.scalars = &frame->datasets[i];
  return nek_file_write(space, &nek, error);
}

static bool is_derived(const Dataset *dataset) {
  return dataset->kind == DATASET_VORTICITY || dataset->kind == DATASET_Q;
}

static bool stands_alone(const Dataset *dataset) {
  return is_derived(dataset) || !starts_with(dataset->name, FIELD_FINAL "/");
}

// A 2D file's vectors have no third component, which is all that the vorticity has there.
static bool write_alone(const OutputRule *output, const Space *space, const Frame *frame,
                        const Dataset *dataset, Error *error) {
  const Stem stem = nek_stem(output, dataset->name);
  const Instant own =
      dataset_instant(dataset, frame->start_time, (Instant){frame->time, frame->step});
  NekFrame nek = {frame->folder, stem.text, is_derived(dataset) ? frame->number : 1,
                  own.time,      own.step,  .single = output->nek_single};
  const bool normal = dataset->kind == DATASET_VORTICITY && space->mesh->dimension == 2;
  if (dataset->kind == DATASET_TENSOR) {
    nek.scalar_count = 1;
    nek.scalars = dataset;
  } else if (dataset->kind == DATASET_PRESSURE) {
    nek.pressure = dataset;
  } else if (dataset_columns(dataset->kind) == 1 || normal) {
    nek.temperature = dataset;
  } else {
    nek.velocity = dataset;
  }
  return nek_file_write(space, &nek, error);
}

bool fields_write(const OutputRule *output, const Space *space, const Frame *frame, Error *error) {
  const Instant now = {frame->time, frame->step};
  if (output->hdf5 && !field_file_write(space, frame->folder, frame->stem, frame->start_time, now,
                                        frame->dataset_count, frame->datasets, error))
    return false;
  if (!output->nek) return true;
  bool written = write_flow(output, space, frame, error);
  for (int i = 0; written && i < frame->dataset_count; i++)
    written = !stands_alone(&frame->datasets[i]) ||
              write_alone(output, space, frame, &frame->datasets[i], error);
  return written;
}
