// The velocity and the pressure at a point.
#ifndef NEKADJ_SEM_PROBE_H
#define NEKADJ_SEM_PROBE_H

#include "sem/gauge.h"

// Collective. Makes a gauge in the pool for each component, and one more for the pressure. Refuses
// a point outside the mesh. Where elements meet the pressure has several values: the first
// element's is taken.
bool probe_create(Pool *pool, const Space *space, const double point[3], Gauge *gauges,
                  Error *error);

#endif
