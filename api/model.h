// A case in memory, and the simulation that the next call needs of it. Most calls find both as the
// last one left them. The settings are read again to go between a run and a steady flow, and the
// simulation is built again if the controls call for a mesh that can move, or for another solver.
// A rank keeps its elements throughout.
#ifndef NEKADJ_API_MODEL_H
#define NEKADJ_API_MODEL_H

#include "api/points.h"
#include "api/team.h"
#include "lib/case/case_simulation.h"

typedef struct {
  const char *path;
  CaseText text; // with no bytes, those of the file at the path
  int override_count;
  const char *const *overrides;
} CaseSource;

// A zeroed one holds nothing.
typedef struct {
  Pool pool;
  CaseSource source; // a copy, with an absolute path
  Settings *settings;
  AdjointMethod method; // these two as the case has them
  bool displaced;
  double elements; // when it was opened

  // On the active ranks.
  Pool controls; // of the settings' goal
  bool built;
  Simulation simulation;
  Goal goal; // for its terms and its mover
  Points points;
} Model;

// Reads the case, and chooses the active ranks. A case with no end is taken as steady. Collective.
bool model_open(Model *model, Team *team, CaseSource source, Log *log, Error *error);

// Reads the settings again, for a steady flow or for a run. A failure keeps the old ones.
// Collective.
bool model_switch(Model *model, const Team *team, bool steady, Error *error);

// What a call asks of the settings' goal.
typedef struct {
  int count;
  const char *const *names; // of controls, besides the case's
  AdjointMethod method;
  bool bends; // `shape` will change
} ControlChoice;

// Chooses the controls, and builds a simulation that suits them, unless there is one. Collective,
// over the active ranks.
bool model_choose(Model *model, MPI_Comm active, ControlChoice choice, Error *error);

// Not collective. Whether the mesh is a plain box or an extrusion. Once `shape` has bent one, it
// has the kernels and the solver of a curved mesh, even if it is bent back.
bool model_has_straight_axes(const Model *model);

// Collective, over the active ranks.
void model_drop_simulation(Model *model);

void model_free(Model *model);

#endif
