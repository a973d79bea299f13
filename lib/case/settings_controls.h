// The controls of a case, and the upkeep of the numbers that depend on them. Nothing here is
// collective.
#ifndef NEKADJ_LIB_CASE_SETTINGS_CONTROLS_H
#define NEKADJ_LIB_CASE_SETTINGS_CONTROLS_H

#include "io/case/case_formulas.h"
#include "lib/case/settings.h"

// As the case gives them.
typedef struct Numbers {
  CaseFile *file;
  double viscosity, density;
  double added_viscosity; // by the control of that name
  bool reciprocal;        // the viscosity is given as minus its reciprocal
  double window[2], direction[3];
  int control_count;
  const Control *controls;
  int *parameters; // [control]: its index among the parameters, or -1
} Numbers;

// When a run ends; infinite if only the run can tell.
double settings_end_time(const Stepping *stepping);

// Makes settings->numbers, which follows the viscosity and the density.
bool settings_follow_fluid(Settings *settings, Error *error);

// [ADJOINT] controls, and the goal's coefficients. Needs the objective.
bool settings_read_controls(Settings *settings, Error *error);

// Warns of the places where the gradient by a parameter cannot be trusted, as far as the case
// shows.
void settings_warn_of_controls(const Settings *settings, Log *log);

// The value that a control which is a number has now, with the offset that it was last shifted by.
double settings_control_value(const Settings *settings, int control, double offset);

#endif
