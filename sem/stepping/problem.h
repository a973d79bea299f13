// The plain description of a flow's equations: its fields, with their materials, data and boundary
// conditions. A case file is one source of it, and a program that has arrays is another.
//
// Every field q is transported by the velocity u,
//
//   dq/dt + u . grad q = (conductivity / density) lap q + s,
//
// where s is the velocity's force, or a scalar's source over its density. The velocity also has the
// pressure, which keeps it divergence-free.
#ifndef NEKADJ_SEM_STEPPING_PROBLEM_H
#define NEKADJ_SEM_STEPPING_PROBLEM_H

#include "sem/operators/boundary.h"
#include "sem/operators/filter.h"

// The velocity, a temperature and 99 scalars.
enum { FIELD_VELOCITY = 0, MAX_FIELDS = 101 };

typedef struct {
  double conductivity; // for the velocity, the dynamic viscosity
  double density;      // for a temperature, the heat capacity of a unit volume
} Material;

typedef struct {
  const char *name; // in field files and checkpoints
  int components;   // the dimension, or 1
  Material material;
  VectorFunction initial, source;
  const BoundaryCondition *boundaries; // by the mesh's boundary numbers
  double tolerance;                    // of an iterative solve
  StateFunction reaction;              // in place of the source, if that depends on the fields
  // Optional, for a scalar whose conditions change within the mesh's boundaries. `boundaries` then
  // goes by the numbers of these pieces.
  Boundaries pieces;
} FieldProblem;

typedef enum { FILTERING_NONE, FILTERING_RELAXATION, FILTERING_EXPLICIT } FilteringKind;

// See filtering.h.
typedef struct {
  FilteringKind kind;
  double weight; // of the top mode: a rate of relaxation, or the share that a step takes away
  int modes;
} Filtering;

// See flow_rate.h.
typedef struct {
  bool fixed;
  int axis;
  double value;    // the mean velocity,
  bool volumetric; // or the flow through a section
} FlowRate;

typedef struct {
  FieldProblem velocity;
  int scalar_count;
  const FieldProblem *scalars;
  int boundary_count;
  double pressure_tolerance;
  bool dealias;
  Filtering filtering;
  FlowRate flow_rate;
  double spanwise; // the wavenumber of a problem that spanwise.h has posed; zero for any other
} Problem;

static inline int problem_field_count(const Problem *problem) {
  return 1 + problem->scalar_count;
}

// The velocity comes first, and the scalars follow it.
static inline const FieldProblem *problem_field(const Problem *problem, int field) {
  return field == FIELD_VELOCITY ? &problem->velocity : &problem->scalars[field - 1];
}

// Of all fields together.
static inline int problem_components(const Problem *problem) {
  return problem->velocity.components + problem->scalar_count;
}

// Whether a field's source must be sampled at each step.
static inline bool field_source_varies(const FieldProblem *field) {
  return field->source.unsteady || field->reaction.evaluate;
}

// Whether a field's source depends on the time itself.
static inline bool field_source_is_unsteady(const FieldProblem *field) {
  return field->source.unsteady || field->reaction.unsteady;
}

static inline FilterShape filtering_shape(Filtering filtering) {
  return filtering.kind == FILTERING_EXPLICIT
             ? (FilterShape){MODES_BUBBLE, filtering.modes, filtering.weight}
             : (FilterShape){MODES_LEGENDRE, filtering.modes, 1};
}

static inline double material_diffusivity(Material material) {
  return material.conductivity / material.density;
}

#endif
