// A problem's data at the nodes: the materials, sources and boundary values that a step reads.
//
// Steady functions are sampled once, and the others by each step. Controls revise the data
// between runs, and leave the operators alone. Everything here is collective, unless it says
// otherwise.
#ifndef NEKADJ_SEM_STEPPING_FLOW_DATA_H
#define NEKADJ_SEM_STEPPING_FLOW_DATA_H

#include "sem/operators/boundary_flux.h"
#include "sem/operators/boundary_values.h"
#include "sem/stepping/operators.h"
#include "sem/stepping/stepping.h"

// Steady fields that are added to the functions of one field. Each may be NULL.
typedef struct {
  const double *initial, *source, *boundary;
} FieldChange;

typedef struct {
  Material material;
  double diffusivity;
  FieldChange change;
  double source_factor; // 1 for the force, which is an acceleration, and else 1 / density
  double *source;       // B source, times that; or NULL for zero
  BoundaryValues boundary;
  BoundaryFlux flux;
} FieldData;

typedef struct {
  Pool *pool;
  const Operators *operators;
  Stepping stepping; // for the times at which steady functions are sampled
  FieldData *fields;
  double flow_rate; // the value of a fixed one
  double *scratch;  // a velocity, if a source depends on the state
} FlowData;

// The data live in the pool, and start as the problem gives them.
bool flow_data_create(Pool *pool, const Operators *operators, const Stepping *stepping,
                      FlowData **created, Error *error);

// Gives each field a material and a change for the runs to come, and samples the steady functions
// anew. The changes' arrays outlive those runs.
bool flow_data_revise(FlowData *data, const Material *materials, const FieldChange *changes,
                      Error *error);

// Samples what varies for a step: the sources at its start, where the fields have these values, and
// the boundaries' data at its end.
bool flow_data_update(FlowData *data, const double *values, double time, double later,
                      Error *error);

// The first half of that alone.
bool flow_data_update_sources(FlowData *data, const double *values, double time, Error *error);

// Not collective. load = B source, for all fields.
void flow_data_load_sources(const FlowData *data, double *load);

// Not collective. load -= diffusivity A values, over the elements that touch given boundary values:
// the lift of those values, and its transpose.
void flow_data_lift(const FlowData *data, const double *values, double *load);

// One field's source with its change, at a time and for these values of all fields.
bool flow_data_sample_source(const FlowData *data, int field, const double *values, double time,
                             double *source, Error *error);

// The initial values of all fields, without their changes.
bool flow_data_sample_initial(const FlowData *data, double *values, Error *error);

#endif
