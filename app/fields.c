#include "app/fields.h"

#include <string.h>

#include "io/nek_file.h"
#include "io/text.h"

enum { LONGEST_STEM = 160 };

static const Dataset *find_dataset(const Frame *frame, const char *name) {
  for (int i = 0; i < frame->dataset_count; i++)
    if (strcmp(frame->datasets[i].name, name) == 0) return &frame->datasets[i];
  return NULL;
}

// Viewers read the stem as one word, and use it as a format.
static bool write_nek(const Space *space, NekFrame frame, const char *suffix, Error *error) {
  char stem[LONGEST_STEM + 64];
  snprintf(stem, sizeof stem, "%.*s%s", LONGEST_STEM, frame.stem, suffix);
  for (char *c = stem; *c; c++)
    if (text_is_blank(*c) || *c == '%' || *c == '/') *c = '_';
  frame.stem = stem;
  return nek_file_write(space, &frame, error);
}

bool fields_write(const OutputRule *output, const Space *space, const Frame *frame, Error *error) {
  if (output->hdf5 && !field_file_write(space, frame->folder, frame->stem, frame->time, frame->step,
                                        frame->dataset_count, frame->datasets, error))
    return false;
  if (!output->nek) return true;
  NekFrame nek = {frame->folder,
                  output->stem,
                  frame->number,
                  frame->time,
                  frame->step,
                  find_dataset(frame, "/final/velocity"),
                  find_dataset(frame, "/final/pressure")};
  if (!write_nek(space, nek, "", error)) return false;
  nek.frame = 1;
  nek.pressure = NULL;
  for (int i = 0; i < frame->dataset_count; i++) {
    nek.velocity = &frame->datasets[i];
    if (strncmp(nek.velocity->name, "/gradient/", strlen("/gradient/")) == 0 &&
        !write_nek(space, nek, nek.velocity->name, error))
      return false;
  }
  return true;
}
