// A rank's part of a spectral-element mesh: its elements, and the unique velocity nodes that they
// use. Every space, operator and field file is built on one.
//
// Within an element the x index runs fastest. A node on the border between ranks has a copy on
// each. The twins on two periodic faces are one node, whose vectors are those at its own position:
// where the faces are turned copies, an element on the other side sees them rotated (turns.h).
#ifndef NEKADJ_SEM_MESH_MESH_H
#define NEKADJ_SEM_MESH_MESH_H

#include <stdint.h>

#include "base/profiler.h"
#include "sem/mesh/box.h"
#include "sem/mesh/function.h"

typedef int32_t LocalIndex;
typedef int64_t GlobalIndex;

enum { MAX_ORDER = 19, MAX_POINTS = MAX_ORDER + 1, MOST_PAIRS = 64 };

typedef struct {
  LocalIndex element;
  int side; // 2 * axis, plus 1 at the axis's upper end
  int boundary;
} BoundaryFace;

// A face of a periodic pair: a set of faces that one rigid motion carries onto their partners. The
// partners are not listed.
typedef struct {
  LocalIndex element;
  int side;
  int pair;
} PeriodicFace;

typedef struct InputMesh InputMesh;
typedef struct Turns Turns;

// A rank's pencil or block of a box. Its nodes and its elements are numbered with x fastest.
typedef struct {
  Box box;
  BoxGrid grid;
  int position[3]; // in the grid
  int first_element[3];
  int elements[3];
  int nodes[3];
} BoxBlock;

typedef struct {
  Pool pool;
  MPI_Comm comm;
  Profiler *profiler; // of all that works on the mesh; NULL unless its owner sets one
  int dimension;
  int order;
  int element_size; // (order + 1)^dimension nodes
  int side_size;    // those on one side

  // Global numbers do not depend on the number of ranks.
  LocalIndex element_count;
  GlobalIndex total_elements;
  GlobalIndex *element_ids;  // ascending
  LocalIndex *element_nodes; // [element][element_size]

  LocalIndex node_count;
  GlobalIndex *node_ids; // from 0 to below 2^60, with gaps
  double *positions;     // [axis][node]; periodic twins are one node, in one place on all ranks

  LocalIndex border_count;
  LocalIndex *border_nodes; // those that another rank may hold too

  LocalIndex face_count;
  BoundaryFace *faces; // periodic faces are not boundaries

  int pair_count; // on all ranks; zero also if there are more than MOST_PAIRS translations
  LocalIndex periodic_count;
  PeriodicFace *periodic_faces;
  const Turns *turns; // NULL, on all ranks, unless a pair is turned
  Pool turns_pool;

  // [element][axis][element_size]. NULL on a box that has not been moved, and only then is `block`
  // more than the record of how the mesh was made.
  double *element_positions;
  BoxBlock block;
  const InputMesh *input;     // or NULL on a box
  double lobatto[MAX_POINTS]; // the nodes' reference coordinates
} Mesh;

// Starts a mesh for a constructor, with its sizes and reference nodes but no elements. Refuses a
// dimension other than 2 or 3, and an order outside 1 to MAX_ORDER. Collective.
Mesh *mesh_begin(MPI_Comm comm, int dimension, int order, Error *error);

// Refuses, for a constructor, more elements than a rank can number the points of.
bool mesh_check_size(const Mesh *mesh, double elements, Error *error);

// Creates the mesh of a box. The communicator has box_usable_ranks ranks. It and the box's edges
// outlive the mesh. Collective.
bool mesh_create_box(MPI_Comm comm, const Box *box, int order, Mesh **created, Error *error);

// Returns the rank that an element of a box would be on under another grid, and gives the numbers
// that its nodes would have there, unless `nodes` is NULL.
int mesh_box_relocate(const Mesh *mesh, BoxGrid grid, LocalIndex element, GlobalIndex *nodes);

// Moves every node to the function's value there. Periodic faces must stay shifted or turned copies
// of one another. A failure leaves the nodes anywhere, and a space must follow a success.
// Collective.
bool mesh_move(Mesh *mesh, const VectorFunction *map, Error *error);

// Moves every node by a field, likewise.
bool mesh_displace(Mesh *mesh, const double *displacement, Error *error);

// Frees the mesh, which may be NULL, and clears the pointer.
void mesh_destroy(Mesh **mesh);

// Gives an element's extent along each axis, on a box that has not been moved.
void mesh_element_widths(const Mesh *mesh, LocalIndex element, double widths[3]);

// Returns the coordinate along one axis of a node of the element at that place in the whole box,
// before any move.
double mesh_axis_position(const Mesh *mesh, int axis, int place, int node);

// Returns an element's nodes: [element_size].
static inline const LocalIndex *mesh_nodes_of(const Mesh *mesh, LocalIndex element) {
  return mesh->element_nodes + (size_t)element * mesh->element_size;
}

// Gives the positions of an element's nodes: [axis][element_size].
void mesh_element_positions(const Mesh *mesh, LocalIndex element, double *positions);

// These four reduce values over the mesh's ranks, the first two in place, and tell its profiler.
// Collective.
void mesh_reduce(const Mesh *mesh, void *values, int count, MPI_Datatype type, MPI_Op operation);
void mesh_sums(const Mesh *mesh, int count, double *values);
double mesh_sum(const Mesh *mesh, double value);
double mesh_max(const Mesh *mesh, double value);

// Returns the index in an element of the `i`th node of a side, counting the faster axis first.
int mesh_side_point(const Mesh *mesh, int side, int i);

// Copies an element's values out of a field of [component][node] into [component][element_size].
// The first `dimension` components, if there are so many, are a vector, and turn as one.
void mesh_gather(const Mesh *mesh, LocalIndex element, int components, const double *field,
                 double *values);

// Adds an element's values to a field. It is the transpose of mesh_gather.
void mesh_scatter_add(const Mesh *mesh, LocalIndex element, int components, const double *values,
                      double *field);

#endif
