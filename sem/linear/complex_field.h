// Complex fields or loads, as two real ones. The stability analyses work with them.
#ifndef NEKADJ_SEM_LINEAR_COMPLEX_FIELD_H
#define NEKADJ_SEM_LINEAR_COMPLEX_FIELD_H

#include <complex.h>

#include "sem/space/space.h"
#include "sem/stepping/parts.h"

// A real one may have NULL for its imaginary part, which then takes nothing.
typedef struct {
  double *real, *imaginary;
} ComplexField;

// Not collective. These allocate both parts, and the second declares them as fields. Check the pool
// after.
ComplexField complex_field_create(Pool *pool, size_t size);
ComplexField complex_field_declare(StateParts *parts, const char *name, size_t size);

// Not collective. y = x; y += factor x; x = factor x; and load = B field, in place.
void complex_field_copy(size_t size, ComplexField x, ComplexField y);
void complex_field_add(size_t size, double complex factor, ComplexField x, ComplexField y);
void complex_field_scale(size_t size, double complex factor, ComplexField x);
void complex_field_weigh(const Space *space, ComplexField field);

// Not collective.
void complex_field_zero(size_t size, ComplexField x);
void complex_field_conjugate(size_t size, ComplexField x);

// Collective, for fields with both parts. The integral of a . b, with neither conjugated; the same
// with the first conjugated.
double complex complex_field_product(const Space *space, ComplexField a, ComplexField b);
double complex complex_field_dot(const Space *space, ComplexField a, ComplexField b);

// Collective. The L2 norm.
double complex_field_norm(const Space *space, ComplexField field);

// Collective. Scales a field to unit norm, with the phase that makes its real part as large as it
// can be.
void complex_field_normalize(const Space *space, ComplexField field);

#endif
