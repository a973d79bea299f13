// Arithmetic on a rank's own arrays. Plain loops: unlike BLAS, their bits ignore alignment.
#ifndef NEKADJ_BASE_VECTOR_H
#define NEKADJ_BASE_VECTOR_H

#include <stddef.h>

void vector_zero(size_t count, double *x);
void vector_copy(size_t count, const double *x, double *y);
void vector_scale(size_t count, double a, double *x);

// y += a x
void vector_add(size_t count, double a, const double *x, double *y);

double vector_dot(size_t count, const double *x, const double *y);
double vector_sum(size_t count, const double *x);

// Sorts the values.
double vector_median(size_t count, double *x);

#endif
