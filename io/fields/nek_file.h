// The writer of Nek5000's field files, CASE0.f00001 and so on, with the elements in global order.
// app/results calls it for `format = nek`, and to tell our files from Nek5000's own.
#ifndef NEKADJ_IO_FIELDS_NEK_FILE_H
#define NEKADJ_IO_FIELDS_NEK_FILE_H

#include "io/fields/dataset.h"

// A file starts with text, a float that tells the byte order, and the elements' numbers.
enum { NEK_HEADER_BYTES = 132, NEK_NUMBERS_START = NEK_HEADER_BYTES + 4 };

#define NEK_INDEX_SUFFIX ".nek5000"

typedef struct {
  const char *folder, *stem; // the stem has no '%' and no blank
  int frame;                 // from 1
  double time;
  int64_t step;
  bool single; // precision
  // The file's U, P and T, each of which may be NULL. A T of several columns gives its last.
  const Dataset *velocity, *pressure, *temperature;
  int scalar_count;
  const Dataset *scalars; // each of their columns is one of the file's S
} NekFrame;

// Writes folder/STEM0.fNNNNN with the mesh, and folder/STEM.nek5000, by which viewers open the
// frames up to this one. An old file stays until the new one is whole. Collective.
bool nek_file_write(const Space *space, const NekFrame *frame, Error *error);

typedef struct {
  size_t stem_length;
  int frame;      // 0 for the index
  bool temporary; // it was being written
} NekName;

// Takes a file's name apart, and returns whether it is of the kind that nek_file_write gives.
bool nek_file_parse_name(const char *name, NekName *parsed);

// Tells by its signature whether nek_file_write wrote this file under this name, since Nek5000's
// own files have the same names. If so, `step` gets the step of a frame, or INT64_MAX for a
// result of the whole run.
bool nek_file_is_signed(const char *folder, const char *name, int64_t *step);

#endif
