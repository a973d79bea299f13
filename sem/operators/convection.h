// Convection in its advective form, C(q): the integral of v . (u . grad q). The field q holds the
// velocity u and any scalars after it, so all share one pass over the elements. The explicit terms
// of a step call it, and so does subcycling, whose u is not the field's own. Nothing here
// communicates.
#ifndef NEKADJ_SEM_OPERATORS_CONVECTION_H
#define NEKADJ_SEM_OPERATORS_CONVECTION_H

#include "sem/space/shape_load.h"

typedef struct Convection Convection;

// The most points along an axis that it integrates on, at a polynomial order.
int convection_rule_size(int order, bool dealias);

// For fields of this space. With `dealias` it integrates on 3/2 as many Gauss points; without, on
// the nodes. It lives in the pool. Check the pool after.
Convection *convection_create(Pool *pool, const Space *space, bool dealias);

// load -= C(values)
void convection_subtract(const Convection *convection, const double *values, double *load);

// load -= C's derivative at `values`, applied to `change`
void convection_derivative_subtract(const Convection *convection, const double *values,
                                    const double *change, double *load);

// load -= the transpose of C's derivative at `values`, applied to `adjoint`: the integral of
// adjoint . (v . grad q + u . grad v). With a shape load, this and the other transpose also
// subtract from that the derivative of adjoint . C by the mesh's shape.
void convection_transpose_subtract(const Convection *convection, const double *values,
                                   const double *adjoint, double *load, const ShapeLoad *shape);

// load -= the integral of v . (carrier . grad values), where the carrier is a velocity; and one
// batch's part of that.
void convection_carry_subtract(const Convection *convection, const double *carrier,
                               const double *values, double *load);
void convection_carry_subtract_batch(const Convection *convection, LocalIndex batch,
                                     const double *carrier, const double *values, double *load);

// Subtracts from two loads the derivatives of the integral of adjoint . (carrier . grad values): by
// the values, and by the carrier.
void convection_carry_transpose_subtract(const Convection *convection, const double *carrier,
                                         const double *values, const double *adjoint,
                                         double *by_values, double *by_velocity,
                                         const ShapeLoad *shape);

// Those derivatives by the shape are summed in an array of this size, in a basis that is quicker to
// reach than the mesh's. After the last, they are moved to the shape load's positions.
size_t convection_shape_size(const Convection *convection);
void convection_settle_shape(const Convection *convection, const ShapeLoad *shape);

#endif
