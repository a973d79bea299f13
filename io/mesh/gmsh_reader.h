// The inside of the Gmsh parser: its numbers in either encoding, and its sections of nodes and
// cells. Only gmsh_file.c calls it.
#ifndef NEKADJ_IO_MESH_GMSH_READER_H
#define NEKADJ_IO_MESH_GMSH_READER_H

#include "io/mesh/gmsh_file.h"

// A point, curve, surface or volume. In version 4.1, cells are in physical groups through these.
typedef struct {
  int dimension, tag;
  int groups[2];
} GmshEntity;

typedef struct {
  Bytes *bytes;
  Pool *pool;
  GmshFile *file;
  bool modern;    // version 4.1
  bool binary;    // the file is
  bool in_binary; // this part of it is
  int size_width; // of a binary count or tag
  int64_t entity_count;
  GmshEntity *entities;
} GmshReader;

// Moves past the end of the line, where binary numbers start. It does nothing in a text file.
void gmsh_start_binary(GmshReader *reader);

// These three read Gmsh's int, size_t and double, as text or binary.
int gmsh_int(GmshReader *reader);
int64_t gmsh_size(GmshReader *reader);
double gmsh_real(GmshReader *reader);

// Reads a count of items of at least `least_bytes` each, which the rest of the file must be able to
// hold.
int64_t gmsh_count(GmshReader *reader, size_t least_bytes);

// Takes memory from the pool, and fails the bytes if there is none.
void *gmsh_take(GmshReader *reader, int64_t count, size_t size);

// Returns the node that has this tag, or NULL if there is none.
const GmshNode *gmsh_find_node(const GmshFile *file, int64_t tag);

// These two read the sections $Nodes and $Elements.
bool gmsh_read_nodes(GmshReader *reader);
bool gmsh_read_cells(GmshReader *reader);

#endif
