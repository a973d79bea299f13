// How a domain is discretized: its elements, their order and the solver. It is plain data, from
// which a simulation builds its mesh. This is the one place where a solver is chosen.
#ifndef NEKADJ_LIB_DISCRETIZATION_H
#define NEKADJ_LIB_DISCRETIZATION_H

#include "sem/mesh/input/input_mesh.h"
#include "sem/solvers/solver.h"

typedef struct {
  int order;
  const InputMesh *input;      // its elements are on rank 0 alone; NULL for a box
  Box box;                     // without one
  VectorFunction map;          // moves the nodes; zeroed if they stay
  VectorFunction stretch;      // see deformation.h
  bool deformable;             // controls will place the nodes again
  bool displaced;              // a field will move them, so that a box is none any more
  bool inseparable;            // the problem keeps a box from separating, as an h that varies does
  const SolverMethods *solver; // NULL for the best that suits
  bool keeps_pencils;          // a box is dealt out as for the direct solver, whichever it has
  int scalar_count;            // of the problem, since each may need factors of its own
} Discretization;

// Every solver that a case can name, the preferred ones first. Ends with NULL.
extern const SolverMethods *const SOLVERS[];

// Not collective. The solver that will be used; the count of elements; and how many of `ranks`
// ranks they can feed.
const SolverMethods *discretization_solver(const Discretization *self);
double discretization_elements(const Discretization *self);
int discretization_usable_ranks(const Discretization *self, int ranks);

// Collective, on that many ranks. Makes the mesh before its map, dealt out as its solver needs it.
// What the discretization points at outlives the mesh.
bool discretization_create_mesh(const Discretization *self, MPI_Comm comm, Mesh **created,
                                Error *error);

#endif
