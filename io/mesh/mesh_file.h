// Mesh files: Nek5000's .re2 and Gmsh's .msh, told apart by their first bytes. Nothing here is
// collective. The mesh starts zeroed, and its elements live in the pool.
#ifndef NEKADJ_IO_MESH_MESH_FILE_H
#define NEKADJ_IO_MESH_MESH_FILE_H

#include "io/text/bytes.h"
#include "sem/mesh/input/input_mesh.h"

// An error's message starts with the path, and names a byte or an element.
bool mesh_file_read(const char *path, Pool *pool, InputMesh *mesh, Error *error);

// The same from memory, with no path in the message.
bool mesh_file_parse(const char *data, size_t size, Pool *pool, InputMesh *mesh, Error *error);

// Each format's part of that.
bool mesh_re2_parse(Bytes *bytes, Pool *pool, InputMesh *mesh);
bool mesh_gmsh_parse(Bytes *bytes, Pool *pool, InputMesh *mesh);

#endif
