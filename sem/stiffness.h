// The stiffness matrix A: the integral of grad v : grad u.
#ifndef NEKADJ_SEM_STIFFNESS_H
#define NEKADJ_SEM_STIFFNESS_H

#include "sem/space.h"

// load += one element's part of A field. Does not communicate.
void stiffness_add(const Space *space, LocalIndex element, const double *field, double *load);

#endif
