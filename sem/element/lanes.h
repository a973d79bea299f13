// The vector of the element kernels, which holds one number from each of several elements
// (cross-element vectorization). All its lanes do the same work, so no order wastes any, and an
// element's result does not depend on the lane that it has.
#ifndef NEKADJ_SEM_ELEMENT_LANES_H
#define NEKADJ_SEM_ELEMENT_LANES_H

#include <stddef.h>

#ifdef __AVX512F__
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif

typedef double Lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(8)));

// The compiler makes a copy for each set of constant arguments, and keeps its vectors in registers.
#define SPECIALIZED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 20")

// A portable build for x86 has a second copy of such a function, for processors that fuse.
#if defined(__x86_64__) && !defined(__FMA__) && !defined(__clang__)
#define VECTOR_KERNEL __attribute__((target_clones("fma", "default")))
#else
#define VECTOR_KERNEL
#endif

// Reads a vector that has several uses. Tuned for AMD's processors, GCC would read it again for
// each.
SPECIALIZED Lanes lanes_load(const Lanes *address) {
  Lanes vector = *address;
#ifdef __AVX__
  __asm__("" : "+v"(vector));
#endif
  return vector;
}

// Hides how a line's offset grows. GCC would otherwise advance a pointer to each of its entries,
// and has too few registers for them.
SPECIALIZED ptrdiff_t lanes_line_offset(int line, ptrdiff_t stride) {
  ptrdiff_t offset = line * stride;
  __asm__("" : "+r"(offset));
  return offset;
}

// Where the nodes of some elements lie, in an array of vectors. Those of a row follow one another.
typedef struct {
  Lanes *values;
  int components;
  ptrdiff_t component, row, plane; // the distance from one to the next
} LaneField;

// Returns the first node of a plane of a component.
static inline Lanes *lanes_at(LaneField field, int component, int plane) {
  return field.values + component * field.component + plane * field.plane;
}

// Returns so many of a field's components, from one on.
static inline LaneField lanes_components(LaneField field, int first, int count) {
  field.values += first * field.component;
  field.components = count;
  return field;
}

// Returns a distance between planes of that size that spreads them over the sets of the cache.
static inline ptrdiff_t lanes_pitch(ptrdiff_t size) {
  return size | 1;
}

#endif
