#include "io/mesh/gmsh_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/mesh/gmsh_reader.h"

static bool read_format(GmshReader *reader) {
  Bytes *bytes = reader->bytes;
  const double version = bytes_text_real(bytes);
  reader->modern = version == 4.1;
  if (!reader->modern && !(version >= 2 && version <= 2.2))
    return bytes_refuse(bytes, "Gmsh's format %g is not supported; save the mesh as 4.1 or 2.2",
                        version);
  reader->binary = bytes_within(bytes, bytes_text_real(bytes), 0, 1, "the file's type");
  const int64_t width = bytes_text_integer(bytes);
  if (width != 8 && !(width == 4 && reader->modern))
    return bytes_refuse(bytes, "a data size of %" PRId64 " is not supported", width);
  reader->size_width = reader->modern ? (int)width : 4;
  if (!reader->binary) return true;
  gmsh_start_binary(reader);
  const int64_t one = bytes_integer(bytes, 4);
  bytes->swapped = one != 1;
  return one == 1 || one == 1 << 24 ||
         bytes_refuse(bytes, "expected the number 1, which tells the byte order");
}

// A name is in quotes, and may hold blanks.
static bool read_name(Bytes *bytes, Label *label) {
  char word[2];
  if (!bytes_word(bytes, word, sizeof word)) return false;
  const char *start = bytes->data + bytes->mark + 1;
  const char *end = memchr(start, '"', bytes->size - bytes->mark - 1);
  if (word[0] != '"' || !end) return bytes_refuse(bytes, "expected a name in quotes");
  bytes->next = (size_t)(end + 1 - bytes->data);
  if (end - start > LONGEST_LABEL)
    return bytes_refuse(bytes, "a physical name may have at most %d characters", LONGEST_LABEL);
  for (int i = 0; i < end - start; i++) {
    if ((unsigned char)start[i] < ' ') return bytes_refuse(bytes, "expected a name in quotes");
    label->name[i] = start[i];
  }
  return true;
}

static bool read_names(GmshReader *reader) {
  Bytes *bytes = reader->bytes;
  GmshFile *file = reader->file;
  file->name_count = gmsh_count(reader, 6);
  file->names = gmsh_take(reader, file->name_count, sizeof *file->names);
  for (int64_t i = 0; i < file->name_count && !bytes->failed; i++) {
    file->names[i].dimension = gmsh_int(reader);
    file->names[i].label.id = abs(gmsh_int(reader));
    read_name(bytes, &file->names[i].label);
  }
  return !bytes->failed;
}

static void read_entity(GmshReader *reader, GmshEntity *entity, int dimension) {
  *entity = (GmshEntity){dimension, gmsh_int(reader), {0}};
  for (int i = 0; i < (dimension == 0 ? 3 : 6); i++) gmsh_real(reader); // its bounding box
  const int64_t groups = gmsh_count(reader, 2);
  for (int64_t i = 0; i < groups; i++) {
    const int group = abs(gmsh_int(reader));
    if (i < 2) entity->groups[i] = group;
  }
  for (int64_t rim = dimension == 0 ? 0 : gmsh_count(reader, 2); rim > 0; rim--) gmsh_int(reader);
}

static bool read_entities(GmshReader *reader) {
  gmsh_start_binary(reader);
  int64_t counts[4], total = 0;
  for (int dimension = 0; dimension < 4; dimension++)
    total += counts[dimension] = gmsh_count(reader, 10);
  reader->entities = gmsh_take(reader, total, sizeof(GmshEntity));
  reader->entity_count = 0;
  for (int dimension = 0; dimension < 4; dimension++)
    for (int64_t i = 0; i < counts[dimension] && !reader->bytes->failed; i++)
      read_entity(reader, &reader->entities[reader->entity_count++], dimension);
  return !reader->bytes->failed;
}

// Version 2.2 may give a link's matrix after the word "Affine".
static int64_t matrix_size(GmshReader *reader) {
  if (reader->modern) return gmsh_count(reader, 2);
  const size_t start = reader->bytes->next;
  char word[8];
  if (bytes_word(reader->bytes, word, sizeof word) && strcmp(word, "Affine") == 0) return 16;
  reader->bytes->next = start;
  return 0;
}

// A link's matrix gives its motion. Without one, its pairs of nodes give a translation.
static void read_link(GmshReader *reader) {
  GmshFile *file = reader->file;
  for (int i = 0; i < 3; i++) gmsh_int(reader); // the dimension, the entity and its master
  const int64_t entries = matrix_size(reader);
  Motion motion = motion_translation((Point){{0}});
  for (int64_t i = 0; i < entries; i++) {
    const double entry = bytes_coordinate(reader->bytes, gmsh_real(reader));
    if (i < 12)
      *(i % 4 < 3 ? &motion.rotation.rows[i / 4].x[i % 4] : &motion.shift.x[i / 4]) = entry;
  }
  for (int64_t pairs = gmsh_count(reader, 4); pairs > 0; pairs--) {
    const int64_t tag = gmsh_size(reader), master_tag = gmsh_size(reader);
    const GmshNode *node = gmsh_find_node(file, tag), *master = gmsh_find_node(file, master_tag);
    if (entries == 0 && node && master)
      motion.shift = point_minus(node->position, master->position);
  }
  file->links[file->link_count++] = motion;
}

static bool read_links(GmshReader *reader) {
  if (reader->modern) gmsh_start_binary(reader);
  const int64_t count = gmsh_count(reader, 8);
  reader->file->links = gmsh_take(reader, count, sizeof(Motion));
  reader->file->link_count = 0;
  for (int64_t i = 0; i < count && !reader->bytes->failed; i++) read_link(reader);
  return !reader->bytes->failed;
}

static bool refuse_partitions(GmshReader *reader) {
  return bytes_refuse(reader->bytes, "the mesh is partitioned; save it whole");
}

static const struct {
  const char *name;
  bool (*read)(GmshReader *reader);
} SECTIONS[] = {{"$MeshFormat", read_format}, {"$PhysicalNames", read_names},
                {"$Entities", read_entities}, {"$PartitionedEntities", refuse_partitions},
                {"$Nodes", gmsh_read_nodes},  {"$Elements", gmsh_read_cells},
                {"$Periodic", read_links}};
enum { SECTION_COUNT = sizeof SECTIONS / sizeof *SECTIONS };

// `seen` has a bit for each known section that has been read. Other sections are skipped.
static bool read_section(GmshReader *reader, unsigned *seen) {
  Bytes *bytes = reader->bytes;
  char name[48], end[64], word[64];
  if (!bytes_word(bytes, name, sizeof name)) return false;
  if (name[0] != '$') return bytes_refuse(bytes, "expected a section, not '%s'", name);
  snprintf(end, sizeof end, "$End%s", name + 1);
  int known = 0;
  while (known < SECTION_COUNT && strcmp(SECTIONS[known].name, name) != 0) known++;
  if (known < SECTION_COUNT) {
    if (*seen >> known & 1) return bytes_refuse(bytes, "a second %s is not supported", name);
    if (known > 0 && !*seen) return bytes_refuse(bytes, "expected $MeshFormat before %s", name);
    *seen |= 1U << known;
    reader->in_binary = false;
    if (!SECTIONS[known].read(reader)) return false;
  }
  while (bytes_word(bytes, word, sizeof word) && strcmp(word, end) != 0)
    if (known < SECTION_COUNT)
      return bytes_expect(bytes, 1, 1) && bytes_refuse(bytes, "expected %s, not '%s'", end, word);
  return !bytes->failed;
}

bool gmsh_file_parse(Bytes *bytes, Pool *pool, GmshFile *file) {
  GmshReader reader = {.bytes = bytes, .pool = pool, .file = file};
  size_t end = bytes->size;
  while (end > 0 && bytes->data[end - 1] && strchr(" \t\r\n", bytes->data[end - 1])) end--;
  unsigned seen = 0;
  while (bytes->next < end)
    if (!read_section(&reader, &seen)) return false;
  bytes->mark = bytes->size;
  return file->cells || bytes_refuse(bytes, "the file is truncated: it has no $Elements");
}
