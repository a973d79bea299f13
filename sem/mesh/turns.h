// Periodic faces that are turned copies of one another (cyclic, or rotational, periodicity). A node
// keeps the vector at its own position, and an element's copy of it elsewhere has that vector
// rotated. Gathering and scattering see to that, so operators need not know.
#ifndef NEKADJ_SEM_MESH_TURNS_H
#define NEKADJ_SEM_MESH_TURNS_H

#include "sem/mesh/mesh.h"
#include "sem/mesh/motion.h"

typedef struct {
  int point;       // in its element
  Matrix rotation; // from the node to this copy
} TurnedCopy;

// A node that a turn leaves in place. Only a vector along the turn's axis is the same in all its
// copies.
typedef struct {
  LocalIndex node;
  Matrix across; // the sum of n n' over the unit directions n that must be zero
} AxisNode;

struct Turns {
  Motion motions[MOST_PAIRS]; // [pair]
  LocalIndex *starts;         // [element + 1], of its copies
  TurnedCopy *copies;
  LocalIndex axis_count;
  AxisNode *axis;
};

// Fits each periodic pair's motion to the mesh's positions, and sets mesh->turns if one of them
// turns. If asked to check, refuses an element whose copy of a node is not where the motions put
// it, as after a map that is not periodic. Collective.
bool turns_find(Mesh *mesh, bool check, Error *error);

// The rest take any mesh, and are not collective.

// Sets the error of that refusal, and returns false.
bool turns_refuse(const Mesh *mesh, LocalIndex element, Error *error);

// Tells whether any of the element's copies is turned.
static inline bool turns_reach(const Mesh *mesh, LocalIndex element) {
  return mesh->turns && mesh->turns->starts[element] < mesh->turns->starts[element + 1];
}

typedef struct {
  const TurnedCopy *first, *end;
} TurnedCopies;

TurnedCopies turns_copies(const Mesh *mesh, LocalIndex element);

// Rotates one vector, whose components are `stride` apart, from its node to the copy or back.
void turns_rotate(const Mesh *mesh, const TurnedCopy *copy, bool back, double *first,
                  size_t stride);

// Rotate the vectors of an element, [axis][element_size], in place: from its nodes to its own
// copies, and back.
void turns_to_element(const Mesh *mesh, LocalIndex element, double *vectors);
void turns_to_nodes(const Mesh *mesh, LocalIndex element, double *vectors);

// After an element's vectors were added to a field as they are, adds what rotating them back would
// have changed.
void turns_amend_sum(const Mesh *mesh, LocalIndex element, const double *vectors, double *field);

// Returns a vector at one of an element's points, rotated back to the node.
Point turns_point_to_node(const Mesh *mesh, LocalIndex element, int point, Point vector);

#endif
