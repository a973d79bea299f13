// A sum of steady fields, each times a factor that the controls may change: the form that a
// VectorFunction takes for a case's sum of stored fields. Nothing here is collective.
#ifndef NEKADJ_SEM_MESH_FIELD_SUM_H
#define NEKADJ_SEM_MESH_FIELD_SUM_H

#include "sem/mesh/mesh.h"

typedef struct FieldSum {
  int count, components;
  LocalIndex node_count;
  const double *fields;  // [term][component][node]
  const double *factors; // [term], as the controls now have them
  // Adds `weight` times the derivative of a term's factor by each control to slopes[control].
  bool (*differentiate)(const void *context, int term, double weight, double *slopes, Error *error);
  const void *context;
} FieldSum;

// Returns one term's field, without its factor.
static inline const double *field_sum_term(const FieldSum *sum, int term) {
  return sum->fields + (size_t)term * sum->components * sum->node_count;
}

// Gives the sum at `count` nodes, as [component][count]. NULL stands for all nodes, in order.
void field_sum_sample(const FieldSum *sum, LocalIndex count, const LocalIndex *nodes,
                      double *values);

// Adds to slopes[control] the derivative of the sum of the weights times those values.
bool field_sum_sample_transpose(const FieldSum *sum, LocalIndex count, const LocalIndex *nodes,
                                const double *weights, double *slopes, Error *error);

#endif
