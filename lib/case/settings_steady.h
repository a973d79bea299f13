// [STEADY], for the commands that use it though their flow is not steady. Nothing here is
// collective.
#ifndef NEKADJ_LIB_CASE_SETTINGS_STEADY_H
#define NEKADJ_LIB_CASE_SETTINGS_STEADY_H

#include "lib/case/settings.h"

// Reads the whole section, or only the keys of the linear solves.
bool settings_read_newton(const Settings *settings, NewtonLimits *limits, Error *error);
bool settings_read_march(const Settings *settings, MarchSizes *march, Error *error);

// Refuses the explicit filter, which the equations of this subject do not have.
bool settings_refuse_explicit_filter(const Settings *settings, const char *subject, Error *error);

#endif
