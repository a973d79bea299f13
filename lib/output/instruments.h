// The probes, forces and fluxes that [OUTPUT] asks for, and the force that holds a fixed flow rate,
// which the program and the library read at each step for the history.
#ifndef NEKADJ_LIB_OUTPUT_INSTRUMENTS_H
#define NEKADJ_LIB_OUTPUT_INSTRUMENTS_H

#include "lib/case/settings.h"
#include "sem/measures/linear_functional.h"
#include "sem/stepping/sweep.h"

// The columns of a history that come before the instruments'.
#define HISTORY_HEADER "step,time,dt,cfl,kinetic_energy"

// But for the driving force, a column's value is a factor times a functional of one field, and of
// the pressure.
typedef struct {
  LinearFunctional functional;
  int field;
  enum { COLUMN_PROBE, COLUMN_FORCE, COLUMN_FLUX, COLUMN_DRIVING_FORCE } kind;
} Column;

typedef struct {
  int count;
  Column *columns;
  double *values;
  const char *header; // each name after a comma
  char *row;          // each value after a comma
} Instruments;

// Sets up the instruments in the pool. Refuses a probe outside the mesh. Collective.
bool instruments_init(Instruments *self, Pool *pool, const Space *space, const Settings *settings,
                      Error *error);

// Fills in the row from the flow's present state. Collective.
void instruments_read(const Instruments *self, const Sweep *sweep);

#endif
