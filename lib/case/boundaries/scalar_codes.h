// A scalar's boundary codes, such as t and I, from a .re2 file's records or from its
// boundaryTypeMap. They cut across the mesh's boundaries, which are the velocity's, so each
// boundary is divided into a piece for each code. Pieces are numbered by boundary first, which
// keeps the boundaries' precedence, and most have no faces. Nothing here is collective.
#ifndef NEKADJ_LIB_CASE_BOUNDARIES_SCALAR_CODES_H
#define NEKADJ_LIB_CASE_BOUNDARIES_SCALAR_CODES_H

#include "sem/mesh/input/input_mesh.h"
#include "sem/mesh/mesh.h"

enum { MOST_CODES = 16 };

typedef struct ScalarCodes {
  int file_elements; // those of one layer, in an extrusion
  int record_count;
  const FaceRecord *records; // by face
  int code_count;
  const char *codes[1 + MOST_CODES]; // "" for a face without a record, then the records' in order
  const char **mapped;               // [boundary]: a code that stands in for the records, or NULL
  int piece_count;
  bool *recorded; // [piece]: its condition takes its numbers from the records
} ScalarCodes;

// Checks one of a mesh file's lists of records, and takes them and their codes.
bool scalar_codes_take_records(ScalarCodes *codes, const InputMesh *mesh, int list, Error *error);

// Tells whether some face has this code. Letter case counts.
bool scalar_codes_have(const ScalarCodes *codes, const char *code);

// Adds the codes, if there are any, to an error about a name, and returns false.
bool scalar_codes_list(const ScalarCodes *codes, const char *section, Error *error);

// Tells whether a code means that nothing is conducted.
bool scalar_code_insulates(const char *code);

// Returns the number in the file of one of a mesh's faces.
int scalar_codes_face(const ScalarCodes *codes, const Mesh *mesh, BoundaryFace face);

// These two take such a number, and return the face's record or NULL, and its piece.
const FaceRecord *scalar_codes_record(const ScalarCodes *codes, int face);
int scalar_codes_piece(const ScalarCodes *codes, int boundary, int face);

// Returns a piece's code, which may be empty.
const char *scalar_codes_code(const ScalarCodes *codes, int piece);

// Returns the boundary that a piece is part of.
static inline int scalar_codes_boundary(const ScalarCodes *codes, int piece) {
  return piece / codes->code_count;
}

#endif
