// A rank's local numbers for the nodes of an unstructured mesh, in the order in which its elements
// first touch them, which keeps their gathers close together. The mesh's constructor numbers its
// own nodes with it, and a resume those of another job's ranks. Stored runs depend on this order.
// Nothing here is collective.
#ifndef NEKADJ_SEM_MESH_INPUT_NODE_NUMBERING_H
#define NEKADJ_SEM_MESH_INPUT_NODE_NUMBERING_H

#include "sem/mesh/mesh.h"

typedef struct {
  LocalIndex count;
  GlobalIndex *ids; // [node]
  int table_bits;
  LocalIndex *table; // open addressing by global number: a node plus one, or zero
} NodeNumbering;

// Starts with no nodes, and has room for `most`. It lives in the pool. Check the pool after.
NodeNumbering node_numbering_create(Pool *pool, size_t most);

// Returns the local number of the node with a global one. A node that is new gets the next number.
LocalIndex node_numbering_touch(NodeNumbering *self, GlobalIndex id);

#endif
