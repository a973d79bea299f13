// The copies that elements have of their nodes: how many a node has, and how a copy's value follows
// from its node's. Both equations of the planar solver, and the factored operator of sem/linear,
// build their element matrices from these.
#ifndef NEKADJ_SEM_SOLVERS_PLANAR_COPIES_H
#define NEKADJ_SEM_SOLVERS_PLANAR_COPIES_H

#include "sem/operators/boundary.h"
#include "sem/solvers/planar/dissection.h"

typedef struct {
  int *counts;  // [node], on all ranks
  int *numbers; // [element][element_size], from zero at each node
} Copies;

// Collective. Numbers the copies so that those within any cluster follow one another. They live in
// the pool.
bool copies_init(Copies *copies, Pool *pool, const Space *space, const Dissection *dissection,
                 Error *error);

// The matrix T of each copy, which takes a field's components at the node to those of the copy: the
// constraint M, and then the rotation of a turned periodic face. So T'T is M.
typedef struct {
  const Space *space;
  double *columns[2]; // the fields M e, for each unit vector e
  double *entries;    // [column][row][element_size], of the element that was last gathered
} CopyMaps;

// They live in the pool. Check it after.
CopyMaps copy_maps_create(Pool *pool, const Boundary *boundary);

void copy_maps_gather(const CopyMaps *maps, LocalIndex element);

static inline double copy_maps_entry(const CopyMaps *maps, int point, int row, int column) {
  const Space *space = maps->space;
  return maps->entries[(column * space->components + row) * space->mesh->element_size + point];
}

#endif
