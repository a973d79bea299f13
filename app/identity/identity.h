// The identity of a run: what determines its result, in a form that a later run, release or machine
// can compare with its own. The folder stores it in run.json, and resumes only a run that matches.
// docs/reference/resuming.md describes the keys.
#ifndef NEKADJ_APP_IDENTITY_IDENTITY_H
#define NEKADJ_APP_IDENTITY_IDENTITY_H

#include <jansson.h>

#include "lib/case/case_simulation.h"

// The key that a check has if its checkpoints are all of its first gradient.
#define IDENTITY_RESUMES "resumes"

typedef struct {
  json_t *root;
  const Mesh *mesh;
  uint64_t data_bits; // changes with the last bit of the mesh or of a field
} Identity;

// Describes a run before the flow's first step. Call identity_free whatever it returns. Collective.
bool identity_init(Identity *identity, const char *command, const Settings *settings,
                   const Simulation *simulation, const Goal *goal, Error *error);

// Compares the identity with a stored one, and fails with a line for each difference. The
// tolerance of Newton's method counts only if `finished`. partitions.h compares the partitions.
bool identity_matches(const Identity *identity, const json_t *stored, bool finished, Error *error);

// Frees the identity, and leaves it zeroed.
void identity_free(Identity *identity);

#endif
