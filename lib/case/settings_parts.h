// The steps of settings_read, in their order. None is collective.
#ifndef NEKADJ_LIB_CASE_SETTINGS_PARTS_H
#define NEKADJ_LIB_CASE_SETTINGS_PARTS_H

#include "io/case/case_value.h"
#include "lib/case/settings.h"

// The files that the other steps depend on: the mesh, and the time of the field to start from.
// Every rank finds their names, and one that `reads` opens them.
bool settings_open_mesh(Settings *settings, bool reads, Error *error);
bool settings_open_start(Settings *settings, bool reads, Error *error);

// [GENERAL]: the step, when to stop, and when to write.
bool settings_read_stepping(Settings *settings, Error *error);

// [MESH]. Needs the order. The second is the first's part for a box.
bool settings_read_mesh(Settings *settings, Error *error);
bool settings_read_box(Settings *settings, Error *error);

// [BOUNDARY], and Nek5000's maps of boundary IDs. Joins the faces of a mesh file.
bool settings_read_boundaries(Settings *settings, Error *error);

// A boundary that a value names; it must be one on which forces can act.
bool settings_read_boundary_name(const Settings *settings, CaseValue value, int *boundary,
                                 Error *error);

// [OUTPUT]. Needs the boundaries.
bool settings_read_output(Settings *settings, Error *error);

// [OBJECTIVE] and [ADJOINT]; and the first alone. They need the boundaries and the probes.
bool settings_read_gradient(Settings *settings, Error *error);
bool settings_read_objective(Settings *settings, Error *error);

// [GENERAL] wallTime.
bool settings_read_wall_time(Settings *settings, Error *error);

// [CHECKPOINT]. Needs the stepping and the objective.
bool settings_read_checkpoint(Settings *settings, Error *error);

#endif
