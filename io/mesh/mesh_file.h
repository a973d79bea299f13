// The reader of mesh files, for `[MESH] file`: Nek5000's .re2 and Gmsh's .msh, told apart by their
// first bytes. It fills in a zeroed InputMesh, whose elements then live in the pool. Nothing here
// is collective.
#ifndef NEKADJ_IO_MESH_MESH_FILE_H
#define NEKADJ_IO_MESH_MESH_FILE_H

#include "io/text/bytes.h"
#include "sem/mesh/input/input_mesh.h"

// Reads a mesh file of either format. An error's message starts with the path, and names a byte or
// an element.
bool mesh_file_read(const char *path, Pool *pool, InputMesh *mesh, Error *error);

// Does the same from memory, with no path in the message.
bool mesh_file_parse(const char *data, size_t size, Pool *pool, InputMesh *mesh, Error *error);

// These two parse one format each, for mesh_file_parse.
bool mesh_re2_parse(Bytes *bytes, Pool *pool, InputMesh *mesh);
bool mesh_gmsh_parse(Bytes *bytes, Pool *pool, InputMesh *mesh);

#endif
