// What a rank had of the mesh in a job with another number of ranks: its elements, and its numbers
// for their nodes. No file stores that, since the mesh is always divided in the same way. Each
// present rank takes on one such rank at a time, in rounds. Everything here is collective.
#ifndef NEKADJ_SEM_REDISTRIBUTION_SHARE_H
#define NEKADJ_SEM_REDISTRIBUTION_SHARE_H

#include "sem/mesh/mesh.h"

enum { NO_RANK = -1 };

typedef struct {
  int number, count;
  int rank, ranks; // of the other job; `rank` is NO_RANK if this one takes on none in this round
} Round;

// These return the rounds in which the other job's ranks are taken on in order. Not collective.
Round round_first(MPI_Comm comm, int ranks);
Round round_next(MPI_Comm comm, Round round);

typedef struct {
  int holder;         // the rank that has it now,
  LocalIndex element; // and its number there
  LocalIndex first_face, face_count;
} SharedElement;

// A zeroed one is ready for its first round.
typedef struct {
  const Mesh *mesh;
  Round round;

  // Of the rank that this one has taken on. Without one they are empty.
  LocalIndex element_count, node_count, face_count;
  GlobalIndex *element_ids;
  SharedElement *elements;
  LocalIndex *element_nodes;

  int *stand_ins;          // [other rank]: the present one that has taken it on, or NO_RANK
  int *owners;             // [present element]: the other rank that had it
  LocalIndex *first_faces; // [present element + 1]
  Pool pool, round_pool;
} Share;

// Goes on to a round. The other job has no more ranks than the mesh can feed. Call share_free
// whatever this returns.
bool share_begin_round(Share *share, const Mesh *mesh, Round round, Error *error);

// Leaves it zeroed. Not collective.
void share_free(Share *share);

#endif
