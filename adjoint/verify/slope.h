// The slope of a function of one number from its values alone, at whatever scale it has, by central
// differences and Richardson extrapolation. differences.c calls it for each direction.
//
// The search finds the distances at which central differences converge above the function's noise,
// and extrapolates from them. It chooses by the values alone, so with a collective function every
// rank takes the same path.
#ifndef NEKADJ_ADJOINT_VERIFY_SLOPE_H
#define NEKADJ_ADJOINT_VERIFY_SLOPE_H

#include <stdbool.h>

typedef struct {
  // The value at origin + offset, a sum that is exact. Not finite where there is none.
  double (*evaluate)(void *context, double offset);
  void *context;
  double origin, value; // and the function there
  double size;          // of the terms that add up to the value, if they may cancel; or zero
  double guess;         // at the function's scale; thirty decades each way are searched if need be
  double enough;        // an uncertainty that will do, however small the slope; or zero
  bool analytic;        // it is known to have no narrow features, which saves looking for them
} Curve;

typedef enum {
  SLOPE_FOUND, // it may be zero, to within its uncertainty
  SLOPE_KINK,  // the two sides have slopes of their own, and the value is their mean
  SLOPE_JUMP,
  SLOPE_ERRATIC, // the differences converge at no distance, or the function has no values
} SlopeKind;

typedef struct {
  SlopeKind kind;
  double value, uncertainty; // at a jump, or if erratic: one central difference, and infinity
  double distance;           // the shortest of the differences that gave the value
  double scale;              // how far the function goes to change by its own size, or to bend
  int side;                  // 1 or -1 if only that side had values; otherwise 0
  bool level;                // the value is zero because no change rose above the noise
  int evaluations;
  double kink; // half the rise of the slope across one
} Slope;

Slope slope_find(const Curve *curve);

#endif
