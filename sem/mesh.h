// A rank's elements, and the unique velocity nodes that they use.
//
// Within an element the x index runs fastest. A node on the border between ranks has a copy on
// each.
#ifndef NEKADJ_SEM_MESH_H
#define NEKADJ_SEM_MESH_H

#include <stdint.h>

#include "base/pool.h"
#include "sem/box.h"

typedef int32_t LocalIndex;
typedef int64_t GlobalIndex;

enum { MAX_ORDER = 19, MAX_POINTS = MAX_ORDER + 1 };

typedef struct {
  LocalIndex element;
  int side; // 2 * axis, plus 1 at the axis's upper end
  int boundary;
} BoundaryFace;

// A rank's pencil of a box. Its nodes and its elements are numbered with x fastest.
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
  int dimension;
  int order;
  int element_size; // (order + 1)^dimension nodes

  // Global numbers do not depend on the number of ranks.
  LocalIndex element_count;
  GlobalIndex total_elements;
  GlobalIndex *element_ids;  // ascending
  LocalIndex *element_nodes; // [element][element_size]

  LocalIndex node_count;
  GlobalIndex total_nodes;
  GlobalIndex *node_ids;
  double *positions; // [axis][node]; periodic twins are one node, at the lower end

  LocalIndex border_count;
  LocalIndex *border_nodes; // those that another rank may hold too

  LocalIndex face_count;
  BoundaryFace *faces; // periodic faces are not boundaries

  BoxBlock block;
  double lobatto[MAX_POINTS]; // the nodes' reference coordinates
} Mesh;

// Collective. The communicator has box_usable_ranks ranks. It and the box outlive the mesh.
bool mesh_create_box(MPI_Comm comm, const Box *box, int order, Mesh **created, Error *error);

void mesh_destroy(Mesh **mesh);

// An element's extent along each axis.
void mesh_element_widths(const Mesh *mesh, LocalIndex element, double widths[3]);

// The positions of an element's nodes: [axis][element_size].
void mesh_element_positions(const Mesh *mesh, LocalIndex element, double *positions);

// Copies an element's values out of a field of [component][node] into [component][element_size].
void mesh_gather(const Mesh *mesh, LocalIndex element, int components, const double *field,
                 double *values);

// The transpose of mesh_gather: adds an element's values to a field.
void mesh_scatter_add(const Mesh *mesh, LocalIndex element, int components, const double *values,
                      double *field);

#endif
