// The objects that a case's settings describe, from its mesh to its initial field.
#ifndef NEKADJ_LIB_CASE_CASE_SIMULATION_H
#define NEKADJ_LIB_CASE_CASE_SIMULATION_H

#include "lib/case/settings.h"
#include "sem/stepping/flow.h"

typedef struct {
  Pool pool;
  Mesh *mesh;
  Space *space;
  Flow *flow;
  double *initial;
  Goal goal; // with the target that a file gives
} Simulation;

// The mesh's elements times the nodes of each. Not collective.
double simulation_points(const Settings *settings);

// How many of `ranks` ranks the case's mesh can feed. Not collective.
int simulation_usable_ranks(const Settings *settings, int ranks);

// Collective, on that many ranks. Call simulation_free whatever it returns.
bool simulation_init(Simulation *simulation, MPI_Comm comm, const Settings *settings, Error *error);

// Collective.
void simulation_free(Simulation *simulation);

#endif
