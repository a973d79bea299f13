// [OPTIMIZE], but for its stopping criteria: what `optimize` adds to the settings' formulation.
#ifndef NEKADJ_APP_COMMANDS_SEARCH_FORMULATION_H
#define NEKADJ_APP_COMMANDS_SEARCH_FORMULATION_H

#include "lib/case/settings.h"

// Also gives initialGuess, which is zeroed if there is none, and refuses controls that a search
// cannot change together. The formulation lives in the pool. Not collective.
bool search_formulation_read(const Settings *settings, Pool *pool, Formulation *formulation,
                             VectorFunction *guess, Error *error);

#endif
