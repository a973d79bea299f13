// One file of a Nek5000 field, open for field_source_nek.c to read. It holds all of the field's
// elements, or some; the other parts' names then differ from its own in the index before ".f".
// Nothing here is collective, and messages leave the path to the caller.
#ifndef NEKADJ_IO_FIELDS_NEK_PART_H
#define NEKADJ_IO_FIELDS_NEK_PART_H

#include <stdint.h>

#include "io/system/files.h"

// What to read: the velocity, or a scalar by its number, of which the temperature's is zero.
enum { NEK_VELOCITY = -1, NEK_TEMPERATURE = 0 };

// What the parts of a field have in common.
typedef struct {
  int width; // of a number
  int order, dimension;
  int64_t elements;
  double time;
  bool has_positions;
  int components; // of what is to be read
  int preceding;  // the components that the file holds before those, or -1 if it lacks them
} NekField;

typedef struct {
  FILE *stream;
  NekField field;
  int64_t elements; // in this part
  int index, count; // among the parts, from 0, and of them
  bool swapped;     // its numbers are in the other byte order
} NekPart;

// Opens a file and reads its header, after closing what the part had open. Refuses a file without
// that quantity, and one that was cut short. Call nek_part_close whatever it returns.
bool nek_part_open(NekPart *part, const char *path, int quantity, Error *error);

// Closes the file. A zeroed part is closed already.
void nek_part_close(NekPart *part);

// Reads `size` bytes at an offset in the file.
bool nek_part_read(const NekPart *part, int64_t offset, char *buffer, size_t size, Error *error);

// Returns the bytes of one component on one element.
int64_t nek_field_component_bytes(const NekField *field);

// Returns the offset of the positions, or of the quantity, of the element at that place in the
// file.
int64_t nek_part_offset(const NekPart *part, int64_t place, bool positions);

// Makes the path of another part from this one's. Fails if this one's path does not show its index.
bool nek_part_sibling(const NekPart *part, const char *path, int index, Path *sibling,
                      Error *error);

#endif
