// The controls of a case, and the numbers that must change with them, such as a viscosity that is
// given by a parameter. The other settings, `optimize` and the library call it. Nothing here is
// collective.
#ifndef NEKADJ_LIB_CASE_SETTINGS_CONTROLS_H
#define NEKADJ_LIB_CASE_SETTINGS_CONTROLS_H

#include "io/case/case_formulas.h"
#include "lib/case/settings.h"

// As the case gives them.
typedef struct {
  double conductivity, density;
  bool reciprocal;      // the conductivity is given as minus its reciprocal
  const double *pinned; // a conductivity in its place, or NULL
} GivenMaterial;

typedef struct Numbers {
  CaseFile *file;
  int field_count, term_count;
  GivenMaterial materials[MAX_FIELDS];
  double flow_rate;
  TermNumbers terms[MAX_TERMS];
  int listed_count;
  const CaseValue *listed; // the controls that the case names
  int *parameters;         // [control]: its index among the parameters, or -1
} Numbers;

// Makes settings->numbers, which follows the material of every field, and the flow rate.
bool settings_follow_fluid(Settings *settings, Error *error);

// Returns how the numbers follow the controls.
Parametrization settings_parametrization(Numbers *numbers);

// Reads [ADJOINT] controls, and sets the goal's coefficients. Needs the objective.
bool settings_read_controls(Settings *settings, Error *error);

// Chooses the goal's controls anew: those that the case lists, and then the others of these names.
// They live in the pool. No control may be pinned at the time.
bool settings_add_controls(Settings *settings, Pool *pool, int count, const char *const *names,
                           Error *error);

// Returns the control of a name, or -1.
int settings_find_control(const Settings *settings, const char *name);

// From the next design_apply on, gives a number or a signal these values in place of the case's,
// as if the case had them. NULL takes the pin out.
void settings_pin_control(const Settings *settings, int control, const double *values);

// Warns of the places where the gradient by a parameter cannot be trusted, as far as the case
// shows.
void settings_warn_of_controls(const Settings *settings, Log *log);

// Returns the value that a design has given a control which is a number.
double settings_control_value(const Settings *settings, const Design *design, int control);

#endif
