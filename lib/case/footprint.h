// An estimate of the memory that a case will need. The simulation and the commands check it before
// they allocate anything large, so that a case that cannot fit gets a message.
#ifndef NEKADJ_LIB_CASE_FOOTPRINT_H
#define NEKADJ_LIB_CASE_FOOTPRINT_H

#include "lib/case/settings.h"

// Bytes on the busiest rank, beyond those of the idle program.
typedef struct {
  double solver;      // the mesh, the flow, its solver, its means and its adjoint
  double checkpoints; // as much of their budget as the run will use
} Footprint;

// Estimates the footprint of a case on so many ranks. Not collective.
Footprint footprint_estimate(const Settings *settings, int ranks);

// What a command keeps besides, at its peak. A zeroed one is nothing. Newton's method for a steady
// flow is counted without being named here.
typedef struct {
  double velocities, states; // counts of fields, and of the flow's whole states
  int tangents, adjoints;    // whose states are among those
  bool second_gradient;      // with checkpoints of its own
  bool checkpoints;          // without a gradient
  bool spanwise;             // the fields have one more component, and a solver of their own
  bool factors;              // it factors the linearized flow, if that suits the case
  int shifted_parts;   // of a shifted solver, which does so too: 1 if it is real, and 2 if not
  MarchSizes march;    // of that
  const char *purpose; // for the message
  const char *advice;  // how to do with less, or NULL
} Workspace;

// Refuses a case that exceeds a rank's limits, or those of the ranks that share a control group or
// a machine. Collective.
bool footprint_check(MPI_Comm comm, const Settings *settings, Workspace workspace, Error *error);

#endif
