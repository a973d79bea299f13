// One file of a Nek5000 field, open for reading. It holds all of the field's elements, or some;
// then the other parts' names differ from its own in the index before ".f". Nothing here is
// collective, and messages leave the path to the caller.
#ifndef NEKADJ_IO_FIELDS_NEK_PART_H
#define NEKADJ_IO_FIELDS_NEK_PART_H

#include <stdint.h>

#include "io/system/files.h"

// What the parts of a field have in common.
typedef struct {
  int width; // of a number
  int order, dimension;
  int64_t elements;
  double time;
  bool has_positions;
} NekField;

typedef struct {
  FILE *stream;
  NekField field;
  int64_t elements; // in this part
  int index, count; // among the parts, from 0, and of them
  bool swapped;     // its numbers are in the other byte order
} NekPart;

// Closes what the part had open, and leaves it to be closed even if this fails. A zeroed part is
// closed. Refuses a file without a velocity, and one that was cut short.
bool nek_part_open(NekPart *part, const char *path, Error *error);
void nek_part_close(NekPart *part);

bool nek_part_read(const NekPart *part, int64_t offset, char *buffer, size_t size, Error *error);

// The bytes of one element's vector.
int64_t nek_field_element_bytes(const NekField *field);

// Where the positions, or the velocity, of the element in that place start.
int64_t nek_part_offset(const NekPart *part, int64_t place, bool positions);

// The path of another part, given this one's. Fails if that does not show this part's index.
bool nek_part_sibling(const NekPart *part, const char *path, int index, Path *sibling,
                      Error *error);

#endif
