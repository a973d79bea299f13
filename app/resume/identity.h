// What determines a run's result, in a form that a later run, release or machine can compare with
// its own. docs/resuming.md describes the keys.
#ifndef NEKADJ_APP_RESUME_IDENTITY_H
#define NEKADJ_APP_RESUME_IDENTITY_H

#include <jansson.h>

#include "lib/case/case_simulation.h"

typedef struct {
  json_t *root;
  uint64_t data_bits; // changes with the last bit of the mesh or of a field
} Identity;

// Collective. Before the flow's first step. Call identity_free whatever it returns.
bool identity_init(Identity *identity, const char *command, const Settings *settings,
                   const Simulation *simulation, Error *error);

// Fails with a line for each difference. How the mesh is dealt out counts only if `with_ranks`.
bool identity_matches(const Identity *identity, const json_t *stored, bool with_ranks,
                      Error *error);

void identity_free(Identity *identity);

#endif
