// The assembly tree of the multifrontal method (Duff and Reid), for a matrix that is a sum of dense
// element matrices. It is the symbolic half of the factorization in cholesky.h.
//
// Each cluster of a dissection has a front, which eliminates the unknowns that occur nowhere else,
// its pivots, and passes the rest, its border, to its parent. Above the ranks' own trees, ranges of
// ranks merge in halves, each on its lowest rank.
#ifndef NEKADJ_SEM_SOLVERS_PLANAR_FRONTS_H
#define NEKADJ_SEM_SOLVERS_PLANAR_FRONTS_H

#include "sem/solvers/planar/dissection.h"
#include "sem/solvers/planar/panel.h"

typedef struct {
  GlobalIndex id; // with `part`, its name on all ranks
  int part;
  int occurrences; // in all elements' lists; it may occur twice in one
} Unknown;

// The unknowns of each element, in the order of its matrix.
typedef struct {
  int most;                                                                // of one element
  int (*list)(const void *context, LocalIndex element, Unknown *unknowns); // returns their number
  const void *context;
} ElementUnknowns;

typedef enum {
  FRONT_ELEMENT, // a leaf, whose border is an element's unknowns
  FRONT_REMOTE,  // a leaf, whose border is that of another rank's last front
  FRONT_MERGED,
} FrontKind;

// A rank's vector has a slot for each unknown of its fronts, and some that stay zero.
typedef struct {
  FrontKind kind;
  int source; // the element or the rank, for a leaf
  int parent; // or -1
  int child_count, children[2];
  PanelShape shape;
  int first_slot; // the pivots' follow one another
  int *slots;     // [border]
  int *places;    // [border]: rows of the parent, in which the pivots come first
  size_t panel;   // where its own starts in the factor
  size_t update;  // and where its update waits for the parent, in a stack
} Front;

typedef struct {
  const Mesh *mesh;
  int count;
  Front *fronts;   // children before their parents
  int *of_element; // its leaf
  int parent_rank; // of the last front, or -1
  int most_rows;   // of a front, with its padding
  size_t slot_count;
  size_t factor_size, stack_size; // in doubles; the former of each stream
} Fronts;

// Collective. The fronts live in the pool.
bool fronts_init(Fronts *fronts, Pool *pool, const Dissection *dissection, ElementUnknowns unknowns,
                 Error *error);

// Returns the slots of an element's unknowns.
static inline const int *fronts_slots_of(const Fronts *fronts, LocalIndex element) {
  return fronts->fronts[fronts->of_element[element]].slots;
}

#endif
