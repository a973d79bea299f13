#include "sem/mesh/field_sum.h"

#include "base/vector.h"

void field_sum_sample(const FieldSum *sum, LocalIndex count, const LocalIndex *nodes,
                      double *values) {
  vector_zero((size_t)sum->components * count, values);
  for (int term = 0; term < sum->count; term++) {
    const double *field = field_sum_term(sum, term);
    double *value = values;
    for (int c = 0; c < sum->components; c++, field += sum->node_count)
      for (LocalIndex i = 0; i < count; i++)
        *value++ += sum->factors[term] * field[nodes ? nodes[i] : i];
  }
}

bool field_sum_sample_transpose(const FieldSum *sum, LocalIndex count, const LocalIndex *nodes,
                                const double *weights, double *slopes, Error *error) {
  for (int term = 0; term < sum->count; term++) {
    const double *field = field_sum_term(sum, term), *weight = weights;
    double product = 0;
    for (int c = 0; c < sum->components; c++, field += sum->node_count)
      for (LocalIndex i = 0; i < count; i++) product += *weight++ * field[nodes ? nodes[i] : i];
    if (!sum->differentiate(sum->context, term, product, slopes, error)) return false;
  }
  return true;
}
