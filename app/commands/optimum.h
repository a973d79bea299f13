// The writer of optimum.par, the case that `optimize` leaves with the best controls in place of its
// own.
#ifndef NEKADJ_APP_COMMANDS_OPTIMUM_H
#define NEKADJ_APP_COMMANDS_OPTIMUM_H

#include "app/commands/run.h"

// Refuses controls whose best values no case file could give. Not collective.
bool optimum_accepts(const Settings *settings, Error *error);

// Writes the file for the design's present controls, and adds the datasets that it names to the
// run's. Collective.
bool optimum_write(Run *run, Error *error);

#endif
