// The parser of Gmsh's .msh files, versions 2.2 and 4.1, in text or binary. It gives the nodes,
// cells, names and periodic links as the file has them, and mesh_gmsh.c makes a mesh of those.
#ifndef NEKADJ_IO_MESH_GMSH_FILE_H
#define NEKADJ_IO_MESH_GMSH_FILE_H

#include "io/text/bytes.h"
#include "sem/mesh/input/input_mesh.h"

typedef struct {
  int64_t tag;
  Point position;
} GmshNode;

// A point, line, quadrilateral or hexahedron.
typedef struct {
  int64_t tag;
  int dimension;
  int groups[2]; // the first two of its physical groups, or zero
  int node_count;
  int nodes[27]; // in Gmsh's order, as indices of the file's nodes
} GmshCell;

typedef struct {
  int dimension;
  Label label; // its id is the group's tag
} GmshName;

typedef struct {
  int64_t name_count, node_count, cell_count, link_count;
  GmshName *names;
  GmshNode *nodes;
  GmshCell *cells;
  Motion *links; // between periodic entities
} GmshFile;

// Parses the bytes into a zeroed GmshFile, whose arrays then live in the pool. Not collective.
bool gmsh_file_parse(Bytes *bytes, Pool *pool, GmshFile *file);

#endif
