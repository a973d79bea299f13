// The description of a state: a list of its arrays, each with a name, a kind and its roles.
//
// A state declares each array once, here. Checkpoints, tape entries, Krylov vectors, field files,
// the memory estimate and a resume on other ranks all follow from the list. Nothing here is
// collective.
#ifndef NEKADJ_SEM_STEPPING_PARTS_H
#define NEKADJ_SEM_STEPPING_PARTS_H

#include "base/pool.h"
#include "sem/stepping/problem.h"

// How an array is spread over the ranks. All but the first hold doubles.
typedef enum {
  PART_NUMBERS, // anything that all ranks have alike
  PART_FIELD,   // these three are the kinds of array of sem/space/space.h
  PART_LOAD,
  PART_PRESSURE,
  PART_SUMS,     // numbers of which each rank has a share
  PART_ELEMENTS, // [element][any]
  PART_FACES,    // [boundary face][side_size]
  PART_WEIGHED,  // a field times the root of this rank's part of the mass
} PartKind;

// An array that is made of several, end to end.
typedef struct {
  int count;
  const struct Slice {
    PartKind kind;
    size_t size; // in doubles
  } * items;
} Slices;
typedef struct Slice Slice;

// Returns the size of all together.
size_t slices_size(Slices slices);

// Every part is in a snapshot. These are its other roles.
enum {
  PART_SOLUTION = 1, // it is a result, and goes into field files
  PART_TAPED = 2,    // a reverse step reads it, so it is in a tape entry
  PART_CARRIED = 4,  // a linearized step maps it onto itself, so it is in a Krylov vector
  PART_GUESS = 8,    // it only speeds up an iterative solve
  PART_LOCAL = 16,   // a resume on another number of ranks finds it zeroed
};

typedef struct {
  const char *name; // checkpoint files have it, so a released one cannot change
  PartKind kind;
  unsigned roles;
  int dt_power; // of a carried part: it moves the solution by about itself times dt to this power
} PartType;

typedef struct StatePart {
  PartType type;
  int field; // whose values or loads it has
  void *data;
  size_t bytes;
  struct StatePart *next;
  Slices slices; // if there are any, they repeat to the part's end, and its kind says nothing
} StatePart;

// The sizes of a state's arrays on one rank.
typedef struct {
  const Problem *problem; // for its fields
  size_t nodes, pressures;
} StateLayout;

// The list and its arrays live in the pool: check that after adding to it. Parts that are only
// numbers need no layout.
typedef struct {
  Pool *pool;
  StateLayout layout;
  StatePart *first;
} StateParts;

// Declares memory that the caller has.
void parts_add(StateParts *parts, PartType type, void *data, size_t bytes);

// The same for numbers that have no role.
void parts_add_plain(StateParts *parts, const char *name, void *data, size_t bytes);

// The same for `count` arrays of these slices, end to end. The slices are copied.
void parts_add_sliced(StateParts *parts, const char *name, double *data, size_t count,
                      Slices slices);

// Allocates and declares a pressure, `count` numbers, or `count` doubles of any kind.
double *parts_add_pressure(StateParts *parts, PartType type);
double *parts_add_numbers(StateParts *parts, const char *name, size_t count);
double *parts_add_array(StateParts *parts, const char *name, PartKind kind, size_t count);

// Allocates one array for all fields, end to end, and declares each field's slice of it. The
// velocity's has the type's name, and a scalar's has the scalar's name in front. Without a name,
// each is called after its field.
double *parts_add_fields(StateParts *parts, PartType type);

// Declares all parts of another list too.
void parts_include(StateParts *parts, const StateParts *other);

// Allocates and declares a twin of each of another list's parts that have all of these roles; and
// copies their contents to those twins.
void parts_add_twins(StateParts *twins, const StateParts *other, unsigned roles);
void parts_copy_to_twins(const StateParts *parts, unsigned roles, const StateParts *twins);

// The velocity of the solution, or NULL if the list has none.
double *parts_velocity(const StateParts *parts);

// The size of the parts that have all of these roles. No roles give that of a snapshot.
size_t parts_bytes(const StateParts *parts, unsigned roles);

// Zeroes the parts that have all of these roles.
void parts_zero(const StateParts *parts, unsigned roles);

#endif
