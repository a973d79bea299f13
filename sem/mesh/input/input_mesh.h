// A mesh as a file describes it: the shapes of its elements, and labels on some of their sides. The
// readers of io/mesh make it, and mesh_unstructured.h turns it into a Mesh of any order.
//
// A reader fills it in on rank 0, and the other ranks get its outline. Once the labels have their
// conditions, input_mesh_join finds each element's neighbors. Messages count elements from 1.
#ifndef NEKADJ_SEM_MESH_INPUT_INPUT_MESH_H
#define NEKADJ_SEM_MESH_INPUT_INPUT_MESH_H

#include "base/pool.h"
#include "sem/mesh/input/input_mesh_shape.h"
#include "sem/mesh/motion.h"

enum {
  MOST_INPUT_ELEMENTS = 30000000, // 64 lattice points for each must fit an int
  MOST_LABELS = 1000,
  LONGEST_LABEL = 63,
  MOST_TRANSLATIONS = 64,
  MOST_TURNED_LINKS = 16,
};

enum { NO_LABEL = -1, NO_FACE = -1, NO_PAIR = -1 };

// In place of a boundary's number.
enum { LABEL_UNSET = -1, LABEL_PERIODIC = -2 };

typedef struct {
  char name[LONGEST_LABEL + 1];
  int id;       // the boundary's number in the file, or zero
  bool is_code; // the name is one of Nek5000's conditions, such as W
} Label;

// A side of an element. It is face number `6 * element + side` of the mesh.
typedef struct {
  int label;
  int partner;  // the face that it is joined to; a reader gives only periodic ones
  int turn;     // of a partner with a higher number, as lattice_side_point takes it
  int boundary; // negative if it has a partner
  int pair;     // the periodic pair whose motion carries it onto its partner; the partner has none
} InputFace;

typedef struct {
  Shape shape;
  InputFace faces[6];
} InputElement;

// What a .re2 file says of a scalar on a face. Inner faces, which are blank or E, have none.
typedef struct {
  int list; // 0 is the temperature's, and N that of scalar N
  int face; // NO_FACE if the record is damaged, which matters only to a case with that scalar
  char code[4];
  double numbers[2]; // T and F use the first, C both, and for other codes they are zero
} FaceRecord;

// Equal layers of a 2D mesh. With E elements in the plane, element e of layer k has the number
// k E + e, and its third reference axis is z.
typedef struct {
  int layers;     // zero for a mesh that is not extruded
  double ends[2]; // z below the first layer, and above the last
} Extrusion;

// What every rank knows.
typedef struct {
  int dimension;
  int element_count;
  int solid_count; // further elements of the file, which are left out
  int record_count;
  int label_count;
  Label labels[MOST_LABELS]; // each is on some face
  Extrusion extrusion;       // see input_mesh_extrude.h
} InputOutline;

// The periodic pairs that joining found.
typedef struct {
  int count; // above MOST_PAIRS if there are too many to number
  bool turned;
} InputPairs;

typedef struct InputMesh {
  InputOutline outline;
  InputElement *elements; // NULL but on rank 0
  FaceRecord *records;    // by list and then by face; every rank gets them
  int translation_count;
  Point translations[MOST_TRANSLATIONS]; // that may carry a periodic face onto its partner
  bool dropped_translations;             // there were more
  int turned_link_count;
  Motion turned_links[MOST_TURNED_LINKS]; // likewise, for motions that turn
  InputPairs pairs;
  int end_boundaries[2]; // of an extrusion: a number each, or LABEL_PERIODIC
} InputMesh;

// Returns the label of an extrusion's lower end, or with `end` 1 its upper one.
static inline int input_end_label(const InputOutline *outline, int end) {
  return outline->label_count - 2 + end;
}

// Takes elements without labels or partners from the pool.
bool input_mesh_allocate(InputMesh *mesh, Pool *pool, int dimension, int64_t count, Error *error);

// Puts a label on a face. Fails if the face has another, or if there are too many.
bool input_mesh_label(InputMesh *mesh, int face, const Label *label, Error *error);

// Orders the labels by ID and then by name, so that the elements' numbers have no say in which
// boundary wins where two meet.
void input_mesh_sort_labels(InputMesh *mesh);

// Notes a translation that may join periodic faces, unless it is known. Only the first
// MOST_TRANSLATIONS are kept, which input_mesh_join says if a face then stays without a partner.
void input_mesh_add_translation(InputMesh *mesh, Point translation);

// Does the same for any motion. A reflection or a change of scale is ignored, as are the turns
// after the first MOST_TURNED_LINKS.
void input_mesh_add_link(InputMesh *mesh, Motion motion);

// Gives each face a boundary or a partner, or fails, naming an element. `boundaries` holds for each
// label a boundary's number, LABEL_PERIODIC or LABEL_UNSET.
bool input_mesh_join(InputMesh *mesh, const int *boundaries, Error *error);

// Returns the face of that number.
static inline InputFace *input_face(const InputMesh *mesh, int face) {
  return &mesh->elements[face / 6].faces[face % 6];
}

// Tells whether a face has neither a partner nor a boundary.
static inline bool input_face_is_loose(const InputMesh *mesh, int face) {
  return input_face(mesh, face)->partner == NO_FACE && input_face(mesh, face)->boundary < 0;
}

static inline void input_faces_link(const InputMesh *mesh, int face, int partner) {
  input_face(mesh, face)->partner = partner;
  input_face(mesh, partner)->partner = face;
}

// Returns the face after this one, for loops that start at 0 and end at 6 * element_count.
static inline int input_mesh_next_face(const InputMesh *mesh, int face) {
  return face % 6 + 1 < 2 * mesh->outline.dimension ? face + 1 : face / 6 * 6 + 6;
}

// Returns one of a face's 2 * (dimension - 1) corners, which are in order around it.
Point input_face_corner(const InputMesh *mesh, int face, int corner);

// Returns the mean of a face's corners.
Point input_face_center(const InputMesh *mesh, int face);

// Sets an ERROR_INPUT, "element N, face at (X, Y): cause", and returns false.
bool input_face_refuse(const InputMesh *mesh, int face, Error *error, const char *format, ...)
    PRINTF_LIKE(4);

#endif
