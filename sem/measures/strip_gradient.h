// Turns a field's slopes along the reference axes into its gradient, at the points of a strip, and
// only along the axes that are wanted. The columns of an integral and its Eshelby tensor call it.
#ifndef NEKADJ_SEM_MEASURES_STRIP_GRADIENT_H
#define NEKADJ_SEM_MEASURES_STRIP_GRADIENT_H

#include "sem/measures/quadrature.h"

// Each array has room for a plane of nodes.
typedef struct {
  Lanes *of[3];
} StripVector;

// Returns a set of axes together with those that a batch's metric mixes with them. The other two
// take such a set, or ALL_AXES.
unsigned strip_gradient_axes(const Space *space, LocalIndex batch, unsigned wanted);

// Replaces the slopes at a plane's nodes by the gradient at the strip's points.
void strip_gradient(const Space *space, const QuadratureStrip *strip, unsigned axes,
                    const StripVector *slopes);

// The transpose, whose results may replace the derivatives by the gradient.
void strip_gradient_transpose(const Space *space, const QuadratureStrip *strip, unsigned axes,
                              const StripVector *by_gradient, const StripVector *by_slopes);

#endif
