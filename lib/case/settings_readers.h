// The steps of settings_read, in their order, each of which reads one part of a case. It is for
// the files that read a section. None is collective.
#ifndef NEKADJ_LIB_CASE_SETTINGS_READERS_H
#define NEKADJ_LIB_CASE_SETTINGS_READERS_H

#include "io/case/case_value.h"
#include "lib/case/settings.h"

// These two open the files that the other steps depend on: the mesh, and the field to start from,
// for its time. Every rank finds their names, and only one that `reads` opens them.
bool settings_open_mesh(Settings *settings, bool reads, Error *error);
bool settings_open_start(Settings *settings, bool reads, Error *error);

// The first and the last of the other steps: whether the flow is taken as steady, and if so
// [STEADY], and what such a flow must not have.
bool settings_choose_flow(Settings *settings, FlowChoice flow, Error *error);
bool settings_read_steady(Settings *settings, Error *error);

// Reads the step, when to stop and when to write from [GENERAL].
bool settings_read_stepping(Settings *settings, Error *error);

// These two read the filter, which needs the order, and the fixed flow rate, which needs the mesh.
bool settings_read_filtering(Settings *settings, Error *error);
bool settings_read_flow_rate(Settings *settings, Error *error);

// After that, the key that gives the flow rate's value.
CaseValue settings_flow_rate_value(const Settings *settings);

// Reads [MESH]. Needs the order.
bool settings_read_mesh(Settings *settings, Error *error);

// Reads the keys of [MESH] that describe a box, for settings_read_mesh.
bool settings_read_box(Settings *settings, Error *error);

// Reads [BOUNDARY] and Nek5000's maps of boundary IDs, and joins the faces of a mesh file.
bool settings_read_boundaries(Settings *settings, Error *error);

// Finds the boundary that a value names. It must be one on which forces can act.
bool settings_read_boundary_name(const Settings *settings, CaseValue value, int *boundary,
                                 Error *error);

// Reads [OUTPUT]. Needs the boundaries.
bool settings_read_output(Settings *settings, Error *error);

// Reads the goal, with the bounds and constraints on it. Needs the boundaries and the probes.
bool settings_read_gradient(Settings *settings, Error *error);

// The rest of settings_read_gradient's steps. The first reads [OBJECTIVE], the terms and
// [CONSTRAINTS], and calls the second for each term that is measured. The last two need the
// controls.
bool settings_read_objective(Settings *settings, Error *error);
bool settings_read_term(Settings *settings, int index, Term *term, Error *error);
bool settings_follow_edges(Settings *settings, Error *error);
bool settings_read_bounds(Settings *settings, Error *error);

// Reads [GENERAL] wallTime.
bool settings_read_wall_time(Settings *settings, Error *error);

// Reads [CHECKPOINT]. Needs the stepping and the objective.
bool settings_read_checkpoint(Settings *settings, Error *error);

#endif
