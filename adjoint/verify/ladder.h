// A function's central differences over a ladder of distances, and their Richardson extrapolation.
// The search in slope.c chooses which rungs to look at; each is evaluated when it is first needed.
//
// Each rung is four times as long as the one below. The distances are powers of two, which sums
// inside the function are the least likely to round.
//
// About a smooth point, the change's odd part over h and its even part over h^2 are both series in
// h^2. A *window* of two or three rungs fits those series, and its misfit is how badly they predict
// shorter rungs. The even part is what gives away a leap over a narrow feature, or a kink: central
// differences alone converge across both.
#ifndef NEKADJ_ADJOINT_VERIFY_LADDER_H
#define NEKADJ_ADJOINT_VERIFY_LADDER_H

#include <float.h>

#include "adjoint/verify/slope.h"

enum {
  LADDER_SHIFT = 17, // rung 0 is 2^-17 of the guess, near the cube root of the precision
  LADDER_REACH = 56, // rungs each way from that one
  WIDEST_WINDOW = 3, // in rungs
};

// Changes, relative to the function's size: its last bits; one that stands clear of them; and the
// most that is put down to noise unseen.
static const double CHANGE_ROUNDING = 2 * DBL_EPSILON, CHANGE_CLEAR = 1e-13, CHANGE_NOISE = 1e-11;

typedef struct {
  bool tried;
  int side;         // as in Slope, for a rung that failed on one side
  double distance;  // h
  double odd, even; // half the difference, and the mean, of the changes at h and -h
} Rung;

typedef struct {
  const Curve *curve;
  double size; // of the function, or of its terms
  int side;    // 1 or -1 to evaluate on that side alone, of which the other is then a mirror image
  int bottom;  // the lowest rung that the origin's last bits leave room for
  int evaluations;
  Rung rungs[2 * LADDER_REACH + WIDEST_WINDOW];
} Ladder;

// At distance h, the odd part is slope h and the even part is bend h^2.
typedef struct {
  double slope, bend;
} Fit;

typedef struct {
  int rung;  // its shortest
  Fit limit; // as h goes to zero
  double misfit;
  double uncertainty; // of the slope
  bool converges;     // the misfit is small beside the change
} Window;

void ladder_init(Ladder *ladder, const Curve *curve, int side);

const Rung *ladder_rung(Ladder *ladder, int k);

// Evaluates nothing. A rung that has not been tried is all zeros.
const Rung *ladder_peek(const Ladder *ladder, int k);

// The larger of the two sides' changes; infinite if either failed.
double rung_change(const Rung *rung);
double ladder_change(Ladder *ladder, int k);

// The fit through `count` rungs from k up, and how far it misses another rung.
Window ladder_window(Ladder *ladder, int k, int count);
double ladder_misfit(Ladder *ladder, int k, int count, const Rung *rung);

// Whether the rungs of the widest window from k up show one.
bool ladder_has_kink(Ladder *ladder, int k);
bool ladder_has_jump(Ladder *ladder, int k);

#endif
