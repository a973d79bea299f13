// A flow on a box, plain or curved, on as many of the ranks as it can feed.
#ifndef NEKADJ_TESTS_SEM_FIXTURE_H
#define NEKADJ_TESTS_SEM_FIXTURE_H

#include "sem/stepping/flow.h"
#include "support/support.h"

typedef struct {
  int dimension, elements[3];
  BoundaryKind ends[3][2]; // walls, unless given
  int order;
  bool extruded;       // any bend leaves z alone
  const double *edges; // for every axis; NULL for the unit box, evenly
  // The height of a wave that bends the inside of the box, and leaves its faces flat.
  double bend;
  const SolverMethods *solver; // NULL for the direct one, unless it is bent
  double pressure_tolerance;   // zero for a tight one
} Shape;

enum { FIXTURE_FIELDS = 4 };

typedef struct {
  Pool pool;
  MPI_Comm comm; // MPI_COMM_NULL on a rank that the box cannot feed
  Shape shape;
  Box box;
  BoundaryCondition boundaries[6];
  Mesh *mesh;
  Space *space;
  Operators *operators;
  const Boundary *boundary;
  Flow *flow;
  double *fields[FIXTURE_FIELDS]; // rough, and zero where the boundary fixes them
} Fixture;

// Collective on `comm`. Call fixture_close whatever it returns.
bool fixture_open(Fixture *fixture, MPI_Comm comm, Shape shape, Error *error);
void fixture_close(Fixture *fixture);

// Whether the profiler that a test has given the mesh has a timer of this name.
bool fixture_has_timer(const Fixture *fixture, const char *name);

// Collective. Opens a fixture on all ranks, checks it and closes it.
void fixture_try(Shape shape, void (*check)(const Fixture *fixture));

#endif
