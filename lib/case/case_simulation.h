// Makes the simulation that a case's settings describe. It reads the fields that the case takes
// from files, and gives them to the core as arrays. Every command starts here.
#ifndef NEKADJ_LIB_CASE_CASE_SIMULATION_H
#define NEKADJ_LIB_CASE_CASE_SIMULATION_H

#include "lib/case/settings.h"
#include "lib/simulation.h"

// Returns the mesh's elements times the nodes of each. Not collective.
double simulation_points(const Settings *settings);

// Returns how many of `ranks` ranks would get elements of the case's mesh. Not collective.
int simulation_usable_ranks(const Settings *settings, int ranks);

// Builds the simulation, and the case's goal for it. Collective, on simulation_usable_ranks ranks.
// Call simulation_free whatever it returns.
bool simulation_from_case(Simulation *simulation, Goal *goal, MPI_Comm comm,
                          const Settings *settings, Error *error);

// Gives a case that leaves the choice open the iterative solver, if the planar one's factors would
// not fit. Collective.
void simulation_fit_solver(MPI_Comm comm, Settings *settings);

// Refuses a ratio to the initial energy of a field that these initial values leave at zero; but not
// of a velocity that will be `disturbed`. Collective.
bool simulation_check_ratios(const Simulation *simulation, const Settings *settings,
                             const double *initial, bool disturbed, Error *error);

#endif
