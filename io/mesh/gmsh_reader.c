// Gmsh's numbers, and its sections of nodes and elements.
#include "io/mesh/gmsh_reader.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct {
  int type, dimension, nodes;
} CELL_TYPES[] = {{15, 0, 1}, {1, 1, 2}, {8, 1, 3},   {3, 2, 4},  {16, 2, 8},
                  {10, 2, 9}, {5, 3, 8}, {17, 3, 20}, {12, 3, 27}};

void gmsh_start_binary(GmshReader *reader) {
  reader->in_binary = reader->binary;
  for (const char *c = ""; reader->binary && c && *c != '\n';) c = bytes_take(reader->bytes, 1);
}

int gmsh_int(GmshReader *reader) {
  Bytes *bytes = reader->bytes;
  const int64_t number = reader->in_binary ? bytes_integer(bytes, 4) : bytes_text_integer(bytes);
  return (int)bytes_within(bytes, (double)number, -INT32_MAX, INT32_MAX, "an integer");
}

int64_t gmsh_size(GmshReader *reader) {
  Bytes *bytes = reader->bytes;
  const int64_t number =
      reader->in_binary ? bytes_integer(bytes, reader->size_width) : bytes_text_integer(bytes);
  return bytes_within(bytes, (double)number, 0, INT64_C(1) << 53, "a count or a tag");
}

double gmsh_real(GmshReader *reader) {
  return reader->in_binary ? bytes_real(reader->bytes, 8) : bytes_text_real(reader->bytes);
}

int64_t gmsh_count(GmshReader *reader, size_t least_bytes) {
  const int64_t count = gmsh_size(reader);
  return bytes_expect(reader->bytes, count, least_bytes)
             ? bytes_within(reader->bytes, (double)count, 0, INT32_MAX, "a count")
             : 0;
}

void *gmsh_take(GmshReader *reader, int64_t count, size_t size) {
  void *items = pool_take(reader->pool, (size_t)count, size);
  if (!reader->bytes->failed)
    reader->bytes->failed = !pool_check(reader->pool, reader->bytes->error);
  return items;
}

static int by_tag(const void *first, const void *second) {
  const GmshNode *a = first, *b = second;
  return (a->tag > b->tag) - (a->tag < b->tag);
}

const GmshNode *gmsh_find_node(const GmshFile *file, int64_t tag) {
  if (!file->nodes) return NULL;
  return bsearch(&(GmshNode){.tag = tag}, file->nodes, (size_t)file->node_count, sizeof(GmshNode),
                 by_tag);
}

// Reads the counts that open $Nodes or $Elements: of blocks (1 in version 2.2), and of items.
static int64_t read_counts(GmshReader *reader, size_t least_bytes, int64_t *items) {
  if (reader->modern) gmsh_start_binary(reader);
  const int64_t blocks = reader->modern ? gmsh_count(reader, 8) : 1;
  *items = gmsh_count(reader, least_bytes);
  if (!reader->modern) gmsh_start_binary(reader);
  for (int i = 0; reader->modern && i < 2; i++) gmsh_size(reader); // the range of the tags
  return blocks;
}

static int64_t read_block_size(GmshReader *reader, int64_t room) {
  return bytes_within(reader->bytes, (double)gmsh_size(reader), 0, room, "a block's size");
}

static void read_position(GmshReader *reader, GmshNode *node) {
  for (int axis = 0; axis < 3; axis++)
    node->position.x[axis] = bytes_coordinate(reader->bytes, gmsh_real(reader));
}

static int64_t read_node_block(GmshReader *reader, GmshNode *nodes, int64_t room) {
  if (!reader->modern) {
    for (int64_t i = 0; i < room; i++) {
      nodes[i].tag = gmsh_size(reader);
      read_position(reader, &nodes[i]);
    }
    return room;
  }
  const int64_t dimension = bytes_within(reader->bytes, gmsh_int(reader), 0, 3, "a dimension");
  gmsh_int(reader); // the entity
  const int64_t parameters = gmsh_int(reader) ? dimension : 0;
  const int64_t count = read_block_size(reader, room);
  for (int64_t i = 0; i < count; i++) nodes[i].tag = gmsh_size(reader);
  for (int64_t i = 0; i < count; i++) {
    read_position(reader, &nodes[i]);
    for (int64_t p = 0; p < parameters; p++) gmsh_real(reader);
  }
  return count;
}

bool gmsh_read_nodes(GmshReader *reader) {
  GmshFile *file = reader->file;
  int64_t total = 0, blocks = read_counts(reader, 8, &total);
  file->nodes = gmsh_take(reader, total, sizeof(GmshNode));
  for (; blocks > 0 && !reader->bytes->failed; blocks--)
    file->node_count +=
        read_node_block(reader, file->nodes + file->node_count, total - file->node_count);
  if (reader->bytes->failed) return false;
  qsort(file->nodes, (size_t)file->node_count, sizeof(GmshNode), by_tag);
  for (int64_t i = 1; i < file->node_count; i++)
    if (file->nodes[i].tag == file->nodes[i - 1].tag)
      return bytes_refuse(reader->bytes, "two nodes have the tag %" PRId64, file->nodes[i].tag);
  return true;
}

static const char *describe_type(int type) {
  if (type == 2 || type == 9 || (type >= 20 && type <= 25)) return "a triangle";
  if (type == 4 || type == 11 || (type >= 29 && type <= 31)) return "a tetrahedron";
  if (type == 6 || type == 13 || type == 18) return "a prism";
  if (type == 7 || type == 14 || type == 19) return "a pyramid";
  return "of a higher order or an unknown type";
}

static bool read_cell_nodes(GmshReader *reader, int type, GmshCell *cell) {
  for (size_t i = 0; i < sizeof CELL_TYPES / sizeof *CELL_TYPES; i++)
    if (CELL_TYPES[i].type == type) {
      cell->dimension = CELL_TYPES[i].dimension;
      cell->node_count = CELL_TYPES[i].nodes;
    }
  if (cell->node_count == 0)
    return bytes_refuse(reader->bytes,
                        "the element with tag %" PRId64 " is %s; only quadrilaterals and "
                        "hexahedra of first or second order are supported",
                        cell->tag, describe_type(type));
  for (int i = 0; i < cell->node_count; i++) {
    const int64_t tag = gmsh_size(reader);
    const GmshNode *node = gmsh_find_node(reader->file, tag);
    if (!node) return bytes_refuse(reader->bytes, "there is no node %" PRId64, tag);
    cell->nodes[i] = (int)(node - reader->file->nodes);
  }
  return !reader->bytes->failed;
}

static int64_t read_modern_cells(GmshReader *reader, GmshCell *cells, int64_t room) {
  const int dimension = gmsh_int(reader), tag = gmsh_int(reader), type = gmsh_int(reader);
  GmshEntity entity = {0};
  for (int64_t i = 0; i < reader->entity_count; i++)
    if (reader->entities[i].dimension == dimension && reader->entities[i].tag == tag)
      entity = reader->entities[i];
  const int64_t count = read_block_size(reader, room);
  for (int64_t i = 0; i < count; i++) {
    cells[i] = (GmshCell){.tag = gmsh_size(reader), .groups = {entity.groups[0], entity.groups[1]}};
    if (!read_cell_nodes(reader, type, &cells[i])) break;
  }
  return count;
}

// In version 2.2 a binary block shares its type and its number of tags; a line of text has its own.
static int64_t read_legacy_cells(GmshReader *reader, GmshCell *cells, int64_t room) {
  int type = reader->binary ? gmsh_int(reader) : 0;
  const int64_t count = reader->binary ? read_block_size(reader, room) : 1;
  int64_t tags = reader->binary ? gmsh_count(reader, 4) : 0;
  for (int64_t i = 0; i < count; i++) {
    cells[i].tag = gmsh_size(reader);
    if (!reader->binary) {
      type = gmsh_int(reader);
      tags = gmsh_count(reader, 2);
    }
    for (int64_t t = 0; t < tags; t++) {
      const int value = gmsh_int(reader);
      if (t == 0) cells[i].groups[0] = abs(value);
    }
    if (!read_cell_nodes(reader, type, &cells[i])) break;
  }
  return count;
}

bool gmsh_read_cells(GmshReader *reader) {
  GmshFile *file = reader->file;
  int64_t total = 0, blocks = read_counts(reader, 4, &total);
  file->cells = gmsh_take(reader, total, sizeof(GmshCell));
  while (!reader->bytes->failed && (reader->modern ? blocks-- > 0 : file->cell_count < total))
    file->cell_count += (reader->modern ? read_modern_cells : read_legacy_cells)(
        reader, file->cells + file->cell_count, total - file->cell_count);
  return !reader->bytes->failed;
}
