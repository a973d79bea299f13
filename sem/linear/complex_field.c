#include "sem/linear/complex_field.h"

#include <math.h>

#include "base/vector.h"

ComplexField complex_field_create(Pool *pool, size_t size) {
  return (ComplexField){pool_doubles(pool, size), pool_doubles(pool, size)};
}

ComplexField complex_field_declare(StateParts *parts, const char *name, size_t size) {
  double *real = parts_add_array(parts, name, PART_FIELD, size);
  return (ComplexField){real, parts_add_array(parts, name, PART_FIELD, size)};
}

void complex_field_zero(size_t size, ComplexField x) {
  vector_zero(size, x.real);
  if (x.imaginary) vector_zero(size, x.imaginary);
}

void complex_field_conjugate(size_t size, ComplexField x) {
  if (x.imaginary) vector_scale(size, -1, x.imaginary);
}

void complex_field_copy(size_t size, ComplexField x, ComplexField y) {
  vector_copy(size, x.real, y.real);
  if (y.imaginary && x.imaginary) vector_copy(size, x.imaginary, y.imaginary);
  if (y.imaginary && !x.imaginary) vector_zero(size, y.imaginary);
}

void complex_field_add(size_t size, double complex factor, ComplexField x, ComplexField y) {
  vector_add(size, creal(factor), x.real, y.real);
  if (x.imaginary) vector_add(size, -cimag(factor), x.imaginary, y.real);
  if (y.imaginary) vector_add(size, cimag(factor), x.real, y.imaginary);
  if (y.imaginary && x.imaginary) vector_add(size, creal(factor), x.imaginary, y.imaginary);
}

void complex_field_scale(size_t size, double complex factor, ComplexField x) {
  const double a = creal(factor), b = cimag(factor);
  for (size_t i = 0; i < size; i++) {
    const double real = x.real[i], imaginary = x.imaginary ? x.imaginary[i] : 0;
    x.real[i] = a * real - b * imaginary;
    if (x.imaginary) x.imaginary[i] = a * imaginary + b * real;
  }
}

void complex_field_weigh(const Space *space, ComplexField field) {
  space_weigh(space, 1, field.real, field.real);
  if (field.imaginary) space_weigh(space, 1, field.imaginary, field.imaginary);
}

// `sign` is that of the first field's imaginary part.
static double complex multiply(const Space *space, double sign, ComplexField a, ComplexField b) {
  const double real = space_dot(space, a.real, b.real),
               both = space_dot(space, a.imaginary, b.imaginary);
  const double second = space_dot(space, a.real, b.imaginary),
               first = space_dot(space, a.imaginary, b.real);
  return real - sign * both + I * (second + sign * first);
}

double complex complex_field_product(const Space *space, ComplexField a, ComplexField b) {
  return multiply(space, 1, a, b);
}

double complex complex_field_dot(const Space *space, ComplexField a, ComplexField b) {
  return multiply(space, -1, a, b);
}

double complex_field_norm(const Space *space, ComplexField field) {
  return hypot(space_norm(space, field.real),
               field.imaginary ? space_norm(space, field.imaginary) : 0);
}

void complex_field_normalize(const Space *space, ComplexField field) {
  const double phase = carg(complex_field_product(space, field, field)) / 2;
  complex_field_scale(space->field_size, cexp(-I * phase) / complex_field_norm(space, field),
                      field);
}
