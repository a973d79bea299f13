// The inside of the Gmsh reader, shared by the files that implement it.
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

// In a binary file, moves past the end of the line, where binary numbers start.
void gmsh_start_binary(GmshReader *reader);

// Gmsh's int, size_t and double, as text or binary.
int gmsh_int(GmshReader *reader);
int64_t gmsh_size(GmshReader *reader);
double gmsh_real(GmshReader *reader);

// A count of items of at least `least_bytes` each, which the rest of the file must be able to hold.
int64_t gmsh_count(GmshReader *reader, size_t least_bytes);

// Memory from the pool. If there is none, the bytes fail.
void *gmsh_take(GmshReader *reader, int64_t count, size_t size);

// NULL if there is none.
const GmshNode *gmsh_find_node(const GmshFile *file, int64_t tag);

bool gmsh_read_nodes(GmshReader *reader);
bool gmsh_read_cells(GmshReader *reader);

#endif
