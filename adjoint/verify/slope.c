// The search has three stages, and most functions need only the first.
//
// 1. try_guess starts at the caller's scale, and moves to the window with the least uncertainty.
// 2. survey climbs from the origin's last bits to the first window that converges. On the way it
//    tells a level function, a kink and a jump from one that is only noisy.
// 3. If values fail on one side, slope_find does both again on the other side alone.
#include "adjoint/verify/slope.h"

#include <math.h>

#include "adjoint/verify/ladder.h"

enum {
  STRIDE = 8,   // between the rungs of a survey; a feature shows over more rungs than that
  CLIMB = 16,   // how many windows a survey tries
  PATIENCE = 3, // rungs without a gain, after which a window is the best
};

// Uncertainties, relative to the slope: one that ends a search, and one that spares it the survey.
static const double GOAL = 1e-8, FAIR = 1e-6;
// The share of the uncertainty that may be left, for another window or a one-sided slope to win.
static const double LEAST_GAIN = 0.75, ONE_SIDED_GAIN = 1.0 / 64;
// The change at the rung that bears a window out, relative to the window's misfit.
static const double WITNESS = 1e4;
// The least that a sudden change must be to end a plateau, relative to the function's size.
static const double EDGE = 1e-3;

// A function that is zero gives nothing to measure a zero slope by, but its own change.
static bool is_within(Ladder *ladder, Window window, double fraction) {
  return window.uncertainty < fmax(fraction * fabs(window.limit.slope), ladder->curve->enough) ||
         (ladder->size == 0 && window.misfit < fraction * ladder_change(ladder, window.rung));
}

// Two rungs from k up if they will do, or three if that is better.
static Window window_at(Ladder *ladder, int k) {
  const Window narrow = ladder_window(ladder, k, 2);
  if (is_within(ladder, narrow, GOAL) || isinf(narrow.misfit)) return narrow;
  const Window wide = ladder_window(ladder, k, WIDEST_WINDOW);
  return wide.misfit < narrow.misfit ? wide : narrow;
}

// Moves up or down the ladder while the uncertainty falls. Noise may hide that for a while.
static Window improve(Ladder *ladder, Window best, int step) {
  for (int k = best.rung + step; k >= ladder->bottom && k <= LADDER_REACH; k += step) {
    if (is_within(ladder, best, GOAL) || (k - best.rung) * step > PATIENCE) break;
    const Window next = window_at(ladder, k);
    best = window_at(ladder, best.rung); // new rungs below it may have shown more noise
    if (next.converges && next.uncertainty < LEAST_GAIN * best.uncertainty) best = next;
  }
  return best;
}

// The least distance over which the slope, the bend or the next term changes the function by its
// own size.
static double scale_of(Ladder *ladder, Window window) {
  const double slope = window.limit.slope,
               size = fmax(ladder->size, ladder_change(ladder, window.rung));
  const double scale = fmin(size / fabs(slope), sqrt(size / fabs(window.limit.bend)));
  const Rung *above = ladder_rung(ladder, window.rung + 1);
  const double cubic = fabs(above->odd - slope * above->distance);
  return cubic > CHANGE_CLEAR * size
             ? fmin(scale, above->distance * sqrt(rung_change(above) / cubic))
             : scale;
}

// A mirror image has no even part, so such a window takes more samples of the noise instead.
static Slope slope_of(Ladder *ladder, Window window) {
  if (ladder->side != 0) {
    for (int k = window.rung - 1; k >= ladder->bottom && k >= window.rung - 2; k--)
      ladder_rung(ladder, k);
    window = window_at(ladder, window.rung);
  }
  return (Slope){SLOPE_FOUND, window.limit.slope, window.uncertainty,
                 ladder_rung(ladder, window.rung)->distance, .scale = scale_of(ladder, window)};
}

static Slope flaw_at(Ladder *ladder, int k, SlopeKind kind) {
  const Rung *rung = ladder_rung(ladder, k);
  const double h = rung->distance;
  const double kink = kind == SLOPE_KINK ? rung->even / h : INFINITY;
  return (Slope){kind, rung->odd / h, fabs(kink), h, ladder->curve->guess, .kink = kink};
}

// Whether a window predicts a far shorter rung, which it would not if it leapt over a feature.
static bool is_borne_out(Ladder *ladder, Window window) {
  const double drop = log2(ladder_change(ladder, window.rung) / (WITNESS * window.misfit)) / 2;
  const int k = (int)fmax(ladder->bottom, window.rung - fmax(2, drop));
  const double noise =
      fmin(16 * window.misfit, CHANGE_NOISE * ladder->size) + GOAL * ladder_change(ladder, k);
  if (k == window.rung || ladder_misfit(ladder, window.rung, 2, ladder_rung(ladder, k)) > noise)
    return false;
  return is_within(ladder, window, GOAL) || !ladder_has_kink(ladder, window.rung);
}

// The ordinary case: a window near the guess converges.
static bool try_guess(Ladder *ladder, Slope *slope) {
  const int first = ladder->bottom > 0 ? ladder->bottom : 0;
  Window window = window_at(ladder, first);
  if (!window.converges && !is_within(ladder, window, GOAL)) return false;
  // Rounding calls for longer distances, and a larger misfit most likely for shorter ones.
  const int step = window.misfit > CHANGE_CLEAR * ladder->size ? -1 : 1;
  const int start = window.rung;
  window = improve(ladder, window, step);
  if (window.rung == start) window = improve(ladder, window, -step);
  if (!is_within(ladder, window, FAIR)) return false;
  if (!ladder->curve->analytic && !is_borne_out(ladder, window)) return false;
  *slope = slope_of(ladder, window);
  return true;
}

// The lowest rung whose change stands clear of rounding, or that fails; above LADDER_REACH if none.
static int first_clear_rung(Ladder *ladder) {
  const double clear = CHANGE_CLEAR * ladder->size;
  int low = ladder->bottom - 1, high = ladder->bottom;
  while (high <= LADDER_REACH && ladder_change(ladder, high) <= clear) {
    low = high;
    high += STRIDE;
  }
  if (high > LADDER_REACH) return LADDER_REACH + 1;
  while (high - low > 1) {
    const int middle = low + (high - low) / 2;
    *(ladder_change(ladder, middle) <= clear ? &low : &high) = middle;
  }
  return high;
}

// A slope of zero, bounded by the changes below a rung and within a distance.
static Slope zero_within(Ladder *ladder, int top, double farthest) {
  Slope slope = {.kind = SLOPE_FOUND, .uncertainty = INFINITY};
  double most = 0;
  for (int k = ladder->bottom; k < top; k++) {
    const Rung *rung = ladder_peek(ladder, k);
    if (!rung->tried || rung->distance > farthest) continue;
    most = fmax(most, rung_change(rung));
    const double bound = (most + CHANGE_ROUNDING * ladder->size) / rung->distance;
    if (bound > slope.uncertainty) continue;
    slope.uncertainty = bound;
    slope.distance = rung->distance;
  }
  slope.scale = fmax(ladder->curve->guess, slope.distance);
  return slope;
}

// A function that stays level far beyond the guess may yet ripple below its rounding, so those
// distances do not tighten the bound.
static Slope level_below(Ladder *ladder, int top) {
  const int at_guess = LADDER_SHIFT / 2;
  const int last = ladder->bottom > at_guess ? ladder->bottom : at_guess;
  Slope slope =
      zero_within(ladder, top, last < top ? ladder_rung(ladder, last)->distance : INFINITY);
  slope.level = true;
  return slope;
}

// Where nothing converges, the slope is still zero if the change falls faster than the distance
// does, or is mere noise as far as the first rung.
static Slope without_convergence(Ladder *ladder, int clear, int top) {
  int loud = clear;
  while (loud < top && rung_change(ladder_peek(ladder, loud)) <= CHANGE_NOISE * ladder->size)
    loud++;
  bool vanishes = loud + WIDEST_WINDOW < top;
  for (int k = loud; vanishes && k < loud + WIDEST_WINDOW; k++)
    vanishes = ladder_change(ladder, k + 1) > 5 * ladder_change(ladder, k);
  if (vanishes) return zero_within(ladder, loud + 1, INFINITY);
  if (loud > 0 && loud > ladder->bottom) return level_below(ladder, loud);
  const int k = clear < top || clear == ladder->bottom ? clear : clear - 1;
  return flaw_at(ladder, k, clear < top && ladder_has_jump(ladder, k) ? SLOPE_JUMP : SLOPE_ERRATIC);
}

// A kink that is slight beside the slope shows only well above the rounding.
static Slope from_converging(Ladder *ladder, Window window) {
  window = improve(ladder, window, 1);
  if (is_within(ladder, window, GOAL)) return slope_of(ladder, window);
  for (int k = window.rung; k <= LADDER_REACH && k < window.rung + STRIDE; k++) {
    if (window_at(ladder, k).uncertainty > 2 * window.uncertainty) break;
    if (ladder_has_kink(ladder, k)) return flaw_at(ladder, k, SLOPE_KINK);
  }
  return slope_of(ladder, window);
}

// Noise is level over many rungs, which need not all be tried.
static int past_noise(Ladder *ladder, int k) {
  const int stride = STRIDE / 2;
  double noise = ladder_change(ladder, k);
  for (; k + stride <= LADDER_REACH && ladder_change(ladder, k + stride) < 8 * noise; k += stride)
    noise = fmax(noise, ladder_change(ladder, k + stride));
  return k;
}

// From the bottom up, so that the first convergence is the limit itself and leaps over nothing.
static Slope survey(Ladder *ladder) {
  const int clear = first_clear_rung(ladder);
  if (clear > LADDER_REACH) return level_below(ladder, clear);
  if (clear == ladder->bottom && ladder_has_jump(ladder, clear))
    return flaw_at(ladder, clear, SLOPE_JUMP);
  const double first_change = ladder_change(ladder, clear);
  if (clear > 0 && clear > ladder->bottom && ladder->size > 0 && first_change > EDGE * ladder->size)
    return level_below(ladder, clear);
  int k = clear;
  for (int windows = 0; k <= LADDER_REACH && windows < CLIMB && isfinite(ladder_change(ladder, k));
       windows++) {
    const Window window = window_at(ladder, k);
    if (window.converges) return from_converging(ladder, window);
    if (windows < WIDEST_WINDOW && ladder_has_kink(ladder, k))
      return flaw_at(ladder, k, SLOPE_KINK);
    k = past_noise(ladder, k + 1);
  }
  return without_convergence(ladder, clear, k);
}

static Slope search(Ladder *ladder, const Curve *curve, int side) {
  ladder_init(ladder, curve, side);
  Slope slope;
  if (!try_guess(ladder, &slope)) slope = survey(ladder);
  slope.side = side;
  slope.evaluations = ladder->evaluations;
  return slope;
}

// The side that still has values at the shortest distance that fails; or 0.
static int open_side(const Ladder *ladder) {
  for (int k = ladder->bottom; k < LADDER_REACH; k++)
    if (isinf(rung_change(ladder_peek(ladder, k)))) return ladder_peek(ladder, k)->side;
  return 0;
}

// Close to the end of its domain, a function may change enough on one side only.
Slope slope_find(const Curve *curve) {
  Ladder ladder;
  Slope central = search(&ladder, curve, 0);
  const int side = open_side(&ladder);
  if (side == 0 || central.kind == SLOPE_KINK || central.kind == SLOPE_JUMP ||
      central.uncertainty < fmax(FAIR * fabs(central.value), curve->enough))
    return central;
  const bool no_values = isinf(ladder_change(&ladder, ladder.bottom));
  Slope one_sided = search(&ladder, curve, side);
  one_sided.evaluations = central.evaluations += one_sided.evaluations;
  const bool better = one_sided.kind == SLOPE_FOUND &&
                      one_sided.uncertainty < ONE_SIDED_GAIN * central.uncertainty &&
                      fabs(one_sided.value - central.value) < 4 * central.uncertainty;
  return no_values || better ? one_sided : central;
}
