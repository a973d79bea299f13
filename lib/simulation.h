// A flow, ready to run, made from plain data: it needs no case file and touches no folder. The
// program is one client, through lib/case. Everything here is collective.
//
//   simulation_discretize(&simulation, comm, &discretization, &error);
//   // simulation.mesh now has the nodes' positions, for data that are given as arrays
//   simulation_pose(&simulation, &problem, &stepping, &error);
//   sweep_run(&simulation.sweep, simulation.initial, &error);
//
// For a gradient, call simulation_create_gradient, and then gradient_forward and gradient_reverse
// as often as needed, with design_apply between them to change the controls.
#ifndef NEKADJ_LIB_SIMULATION_H
#define NEKADJ_LIB_SIMULATION_H

#include "adjoint/gradient/gradient.h"
#include "lib/discretization.h"

typedef struct {
  Pool pool;
  const SolverMethods *solver;
  Mesh *mesh;
  bool mapped; // the map has moved the nodes
  Space *space;
  Deformation deformation;    // if the mesh is deformable
  const double *displacement; // its own, to which a control's is added; or NULL
  double *total_displacement; // that sum, if the mesh is deformable

  Operators *operators;
  Flow flow;
  Sweep sweep;     // has the flow's state
  double *initial; // the values of all fields
} Simulation;

// Builds the mesh and its spaces. The simulation must not move. Call simulation_free whatever this
// returns.
bool simulation_discretize(Simulation *simulation, MPI_Comm comm,
                           const Discretization *discretization, Error *error);

// Before the next call, moves the nodes by a field, which outlives the simulation.
bool simulation_displace(Simulation *simulation, const double *displacement, Error *error);

// Sets the equations up. What the problem points at outlives the simulation.
bool simulation_pose(Simulation *simulation, const Problem *problem, const Stepping *stepping,
                     Error *error);

// Not collective. What a goal needs if its controls move this simulation's deformable mesh.
Mover simulation_mover(Simulation *self);

// The goal's gradient over this simulation's run, by these checkpoints. It uses files only if they
// name a directory.
bool simulation_create_gradient(Simulation *simulation, const Goal *goal, ckpt_options options,
                                Gradient **created, Error *error);

void simulation_free(Simulation *simulation);

#endif
