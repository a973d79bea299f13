// The weak divergence D, which is the integral of q div u for each pressure basis function q, and
// its transpose, the weak gradient. The projection and the pressure solvers call them. Nothing here
// communicates.
#ifndef NEKADJ_SEM_OPERATORS_DIVERGENCE_H
#define NEKADJ_SEM_OPERATORS_DIVERGENCE_H

#include "sem/element/sample.h"
#include "sem/space/metric.h"
#include "sem/space/space.h"

// pressure += factor D field; and one batch's part of that.
void divergence_add(const Space *space, double factor, const double *field, double *pressure);
void divergence_add_batch(const Space *space, LocalIndex batch, double factor, const double *field,
                          double *pressure);

// load = D' pressure
void divergence_transpose(const Space *space, const double *pressure, double *load);

// load += factor D' pressure
void divergence_transpose_add(const Space *space, double factor, const double *pressure,
                              double *load);

// Where the kernels keep a batch's velocity and pressure, in the space's scratch.
typedef struct {
  LaneField velocity;
  Lanes *pressure;
} DivergenceRoom;

DivergenceRoom divergence_room(const Space *space);

// For elements that are taken apart: the room's pressure = D velocity, and its velocity = D'
// pressure.
void divergence_in_room(const Space *space, LocalIndex batch);
void divergence_transpose_in_room(const Space *space, LocalIndex batch);

// For a kernel that has sampled a component's slopes on a plane of the pressure's points: adds that
// component's part to a batch's divergence.
void divergence_add_slopes(const Sample *sample, const Metric *metric, int component, int plane,
                           Lanes *divergence);

#endif
