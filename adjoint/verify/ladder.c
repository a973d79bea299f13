#include "adjoint/verify/ladder.h"

#include <math.h>

// The most that a window's misfit may be if it converges, relative to the change at its shortest
// rung.
static const double CONVERGING = 1.0 / 64;

static double nominal_distance(const Curve *curve, int k) {
  return ldexp(1, ilogb(curve->guess) - LADDER_SHIFT + 2 * k);
}

void ladder_init(Ladder *ladder, const Curve *curve, int side) {
  *ladder = (Ladder){curve, fmax(curve->size, fabs(curve->value)), side, .bottom = -LADDER_REACH};
  while (ladder->bottom < LADDER_REACH &&
         nominal_distance(curve, ladder->bottom) < 4 * DBL_EPSILON * fabs(curve->origin))
    ladder->bottom++;
}

static double change_at(Ladder *ladder, double offset) {
  ladder->evaluations++;
  return ladder->curve->evaluate(ladder->curve->context, offset) - ladder->curve->value;
}

const Rung *ladder_rung(Ladder *ladder, int k) {
  Rung *rung = &ladder->rungs[LADDER_REACH + k];
  if (rung->tried) return rung;
  const double origin = fabs(ladder->curve->origin);
  const double distance = (origin + nominal_distance(ladder->curve, k)) - origin; // adds exactly
  const int side = ladder->side;
  const double ahead =
      side ? side * change_at(ladder, side * distance) : change_at(ladder, distance);
  const double behind = side ? -ahead : change_at(ladder, -distance);
  *rung = (Rung){.tried = true,
                 .side = !!isfinite(ahead) - !!isfinite(behind),
                 .distance = distance,
                 .odd = (ahead - behind) / 2,
                 .even = (ahead + behind) / 2};
  return rung;
}

const Rung *ladder_peek(const Ladder *ladder, int k) {
  return &ladder->rungs[LADDER_REACH + k];
}

double rung_change(const Rung *rung) {
  const double change = fabs(rung->odd) + fabs(rung->even);
  return isfinite(change) ? change : INFINITY;
}

double ladder_change(Ladder *ladder, int k) {
  return rung_change(ladder_rung(ladder, k));
}

// The series through `count` rungs from k up, at a distance: Lagrange's polynomial in h^2.
static Fit fit_at(Ladder *ladder, int k, int count, double distance) {
  Fit fit = {0, 0};
  for (int i = k; i < k + count; i++) {
    const Rung *rung = ladder_rung(ladder, i);
    const double h = rung->distance;
    double weight = 1;
    for (int j = k; j < k + count; j++) {
      const double other = ladder_rung(ladder, j)->distance / h;
      if (j != i) weight *= (pow(distance / h, 2) - other * other) / (1 - other * other);
    }
    fit.slope += weight * rung->odd / h;
    fit.bend += weight * rung->even / h / h;
  }
  return fit;
}

double ladder_misfit(Ladder *ladder, int k, int count, const Rung *rung) {
  const double h = rung->distance;
  const Fit fit = fit_at(ladder, k, count, h);
  return rung_change(
      &(Rung){.odd = rung->odd - fit.slope * h, .even = rung->even - fit.bend * h * h});
}

// How the upper rungs predict the shortest tells how well the series converge. The rungs below, as
// far as they have been tried, show the noise and what the window leaps over.
Window ladder_window(Ladder *ladder, int k, int count) {
  const Rung *rung = ladder_rung(ladder, k);
  double misfit = fmax(CHANGE_ROUNDING * (ladder->size + rung_change(rung)),
                       ladder_misfit(ladder, k + 1, count - 1, rung));
  for (const Rung *below = ladder->rungs; below < rung; below++)
    if (below->tried) misfit = fmax(misfit, ladder_misfit(ladder, k, count, below));
  return (Window){.rung = k,
                  .limit = fit_at(ladder, k, count, 0),
                  .misfit = misfit,
                  .uncertainty = misfit / rung->distance,
                  .converges = misfit < CONVERGING * rung_change(rung)};
}

// Whether the change on a side, or for side 0 its even part, grows by this factor from each rung to
// the next, give or take a share.
static bool grows_by(Ladder *ladder, int k, int side, double factor, double share) {
  double below = 0;
  for (int i = k; i < k + WIDEST_WINDOW; i++) {
    const Rung *rung = ladder_rung(ladder, i);
    const double part = side * rung->odd + rung->even;
    const bool fits =
        i == k ? fabs(part) > CHANGE_CLEAR * ladder->size : fabs(part / below / factor - 1) < share;
    if (!fits) return false;
    below = part;
  }
  return true;
}

// The even part grows as the distance does, and not as its square.
bool ladder_has_kink(Ladder *ladder, int k) {
  return grows_by(ladder, k, 0, 4, 0.05);
}

// The change on one side does not grow at all. A function that rounds its argument is flat between
// its stairs too, but they are not this close.
bool ladder_has_jump(Ladder *ladder, int k) {
  return ladder_change(ladder, k) > CHANGE_NOISE * ladder->size &&
         (grows_by(ladder, k, 1, 1, 1e-3) || grows_by(ladder, k, -1, 1, 1e-3));
}
