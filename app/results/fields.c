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

static bool stands_alone(const Dataset *dataset) {
  return dataset->kind == DATASET_VELOCITY && strcmp(dataset->name, FIELD_FINAL_VELOCITY) != 0;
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

bool fields_have_room(const OutputRule *output, const char *folder, Error *error) {
  if (!output->nek) return true;
  // Every array that stands alone. The flow's own files have no suffix.
  static const char *const SUFFIXES[] = {"", FIELD_INITIAL_VELOCITY, FIELD_GRADIENT_DIFFERENCES,
                                         FIELD_OPTIMUM_FORCE, FIELD_OPTIMUM_BOUNDARY};
  for (size_t i = 0; i < sizeof SUFFIXES / sizeof *SUFFIXES; i++)
    if (!results_stem_is_free(folder, nek_stem(output, SUFFIXES[i]).text, error)) return false;
  for (const ControlType *const *type = CONTROL_TYPES; *type; type++) {
    char name[64];
    snprintf(name, sizeof name, FIELD_GRADIENT "/%s", (*type)->name);
    if ((*type)->methods && !results_stem_is_free(folder, nek_stem(output, name).text, error))
      return false;
  }
  return true;
}

bool fields_write(const OutputRule *output, const Space *space, const Frame *frame, Error *error) {
  const Instant now = {frame->time, frame->step};
  if (output->hdf5 && !field_file_write(space, frame->folder, frame->stem, frame->start_time, now,
                                        frame->dataset_count, frame->datasets, error))
    return false;
  if (!output->nek) return true;
  const Stem stem = nek_stem(output, "");
  NekFrame nek = {frame->folder,
                  stem.text,
                  frame->number,
                  frame->time,
                  frame->step,
                  find_dataset(frame, FIELD_FINAL_VELOCITY),
                  find_dataset(frame, FIELD_FINAL_PRESSURE),
                  output->nek_single};
  if (!nek_file_write(space, &nek, error)) return false;
  nek.frame = 1;
  nek.pressure = NULL;
  for (int i = 0; i < frame->dataset_count; i++) {
    nek.velocity = &frame->datasets[i];
    const Stem own_stem = nek_stem(output, nek.velocity->name);
    const Instant own = dataset_instant(nek.velocity, frame->start_time, now);
    nek.stem = own_stem.text;
    nek.time = own.time;
    nek.step = own.step;
    if (stands_alone(nek.velocity) && !nek_file_write(space, &nek, error)) return false;
  }
  return true;
}
