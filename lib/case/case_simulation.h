// The objects that a case's settings describe, from its mesh to its initial field. Every command
// builds them first.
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

// Returns the mesh's elements times the nodes of each. Not collective.
double simulation_points(const Settings *settings);

// Returns how many of `ranks` ranks would get elements of the case's mesh. Not collective.
int simulation_usable_ranks(const Settings *settings, int ranks);

// Builds the objects. Collective, on simulation_usable_ranks ranks. Call simulation_free whatever
// it returns.
bool simulation_init(Simulation *simulation, MPI_Comm comm, const Settings *settings, Error *error);

// Frees the objects. Collective.
void simulation_free(Simulation *simulation);

#endif
