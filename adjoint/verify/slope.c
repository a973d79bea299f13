// The distances are the rungs of a ladder, each four times the one below. They are powers of two,
// which sums inside the function are the least likely to round.
//
// About a smooth point, the change's odd part over h and its even part over h^2 are both series in
// h^2. A *window* of two or three rungs fits those series, and its misfit is how badly they predict
// shorter rungs. The even part is what gives away a leap over a narrow feature, or a kink: central
// differences alone converge across both.
#include "adjoint/verify/slope.h"

#include <float.h>
#include <math.h>

enum {
  REACH = 56,       // rungs each way from the first
  FIRST_SHIFT = 17, // the first rung is 2^-17 of the guess, near the cube root of the precision
  STRIDE = 8,       // between the rungs of a survey; a feature shows over more rungs than that
  CLIMB = 16,       // how many windows a survey tries
  PATIENCE = 3,     // rungs without a gain, after which a window is the best
  WIDEST = 3,       // rungs in a window
};

// Uncertainties, relative to the slope: one that ends a search, and one that spares it the survey.
static const double GOAL = 1e-8, FAIR = 1e-6;
// Changes, relative to the function's size: its last bits; one that stands clear of them; the most
// that is put down to noise unseen; and the least that a sudden change must be to end a plateau.
static const double ROUNDING = 2 * DBL_EPSILON, CLEAR = 1e-13, NOISE = 1e-11, EDGE = 1e-3;
// The misfit of a window that converges, relative to the change at its shortest rung.
static const double SOUND = 1.0 / 64;

typedef struct {
  bool tried;
  int side; // as in Slope, for a rung that failed on one side
  double distance, odd, even;
} Rung;

typedef struct {
  const Curve *curve;
  double size;
  int side, bottom, evaluations;
  Rung rungs[2 * REACH + WIDEST];
} Ladder;

// At distance h, the odd part is slope h and the even part is bend h^2.
typedef struct {
  double slope, bend;
} Fit;

typedef struct {
  int rung; // its shortest
  bool sound;
  Fit limit; // as h goes to zero
  double misfit, uncertainty;
} Window;

static double nominal_distance(const Curve *curve, int k) {
  return ldexp(1, ilogb(curve->guess) - FIRST_SHIFT + 2 * k);
}

static double change_at(Ladder *ladder, double offset) {
  ladder->evaluations++;
  return ladder->curve->evaluate(ladder->curve->context, offset) - ladder->curve->value;
}

// On one side alone, the other is its mirror image.
static const Rung *rung_at(Ladder *ladder, int k) {
  Rung *rung = &ladder->rungs[REACH + k];
  if (rung->tried) return rung;
  const double origin = fabs(ladder->curve->origin);
  const double distance = (origin + nominal_distance(ladder->curve, k)) - origin;
  const int side = ladder->side;
  const double ahead =
      side ? side * change_at(ladder, side * distance) : change_at(ladder, distance);
  const double behind = side ? -ahead : change_at(ladder, -distance);
  *rung = (Rung){true, !!isfinite(ahead) - !!isfinite(behind), distance, (ahead - behind) / 2,
                 (ahead + behind) / 2};
  return rung;
}

// The larger of the two sides' changes; infinite if either failed.
static double change_of(const Rung *rung) {
  const double change = fabs(rung->odd) + fabs(rung->even);
  return isfinite(change) ? change : INFINITY;
}

static double change(Ladder *ladder, int k) {
  return change_of(rung_at(ladder, k));
}

// The series through `count` rungs from k up, at a distance.
static Fit fit_at(Ladder *ladder, int k, int count, double distance) {
  Fit fit = {0, 0};
  for (int i = k; i < k + count; i++) {
    const Rung *rung = rung_at(ladder, i);
    const double h = rung->distance;
    double weight = 1;
    for (int j = k; j < k + count; j++) {
      const double other = rung_at(ladder, j)->distance / h;
      if (j != i) weight *= (pow(distance / h, 2) - other * other) / (1 - other * other);
    }
    fit.slope += weight * rung->odd / h;
    fit.bend += weight * rung->even / h / h;
  }
  return fit;
}

static double misfit_of(Ladder *ladder, int k, int count, const Rung *rung) {
  const double h = rung->distance;
  const Fit fit = fit_at(ladder, k, count, h);
  return change_of(
      &(Rung){.odd = rung->odd - fit.slope * h, .even = rung->even - fit.bend * h * h});
}

// Of all the rungs below a window that have been tried. They show the noise, and what it leaps
// over.
static double misfit_below(Ladder *ladder, int k, int count) {
  double misfit = 0;
  for (const Rung *rung = ladder->rungs; rung < ladder->rungs + REACH + k; rung++)
    if (rung->tried) misfit = fmax(misfit, misfit_of(ladder, k, count, rung));
  return misfit;
}

static Window fit_window(Ladder *ladder, int k, int count) {
  const Rung *rung = rung_at(ladder, k);
  const double misfit =
      fmax(ROUNDING * (ladder->size + change_of(rung)),
           fmax(misfit_of(ladder, k + 1, count - 1, rung), misfit_below(ladder, k, count)));
  return (Window){k, misfit < SOUND * change_of(rung), fit_at(ladder, k, count, 0), misfit,
                  misfit / rung->distance};
}

// A function that is zero gives nothing to measure a zero slope by, but its own change.
static bool is_within(Ladder *ladder, Window window, double fraction) {
  return window.uncertainty < fmax(fraction * fabs(window.limit.slope), ladder->curve->enough) ||
         (ladder->size == 0 && window.misfit < fraction * change(ladder, window.rung));
}

static Window window_at(Ladder *ladder, int k) {
  const Window narrow = fit_window(ladder, k, 2);
  if (is_within(ladder, narrow, GOAL) || isinf(narrow.misfit)) return narrow;
  const Window wide = fit_window(ladder, k, WIDEST);
  return wide.misfit < narrow.misfit ? wide : narrow;
}

// Whether a part of the change grows by the same factor, give or take, over a window.
static bool grows_by(Ladder *ladder, int k, double odd, double even, double factor, double slack) {
  double below = 0;
  for (int i = k; i < k + WIDEST; i++) {
    const Rung *rung = rung_at(ladder, i);
    const double part = odd * rung->odd + even * rung->even;
    if (!(i == k ? fabs(part) > CLEAR * ladder->size : fabs(part / below / factor - 1) < slack))
      return false;
    below = part;
  }
  return true;
}

static bool has_kink(Ladder *ladder, int k) {
  return grows_by(ladder, k, 0, 1, 4, 0.05);
}

// A function that rounds its argument is flat between its stairs too, but they are not this close.
static bool has_jump(Ladder *ladder, int k) {
  return change(ladder, k) > NOISE * ladder->size &&
         (grows_by(ladder, k, 1, 1, 1, 1e-3) || grows_by(ladder, k, -1, 1, 1, 1e-3));
}

// Moves up or down the ladder while the uncertainty falls. Noise may hide that for a while.
static Window improve(Ladder *ladder, Window best, int step) {
  for (int k = best.rung + step; k >= ladder->bottom && k <= REACH; k += step) {
    if (is_within(ladder, best, GOAL) || (k - best.rung) * step > PATIENCE) break;
    const Window next = window_at(ladder, k);
    best = window_at(ladder, best.rung);
    if (next.sound && next.uncertainty < 0.75 * best.uncertainty) best = next;
  }
  return best;
}

// A mirror image has no even part, so such a window takes more samples of the noise instead.
static Slope slope_of(Ladder *ladder, Window window) {
  if (ladder->side != 0) {
    for (int k = window.rung - 1; k >= ladder->bottom && k >= window.rung - 2; k--)
      rung_at(ladder, k);
    window = window_at(ladder, window.rung);
  }
  const Rung *rung = rung_at(ladder, window.rung);
  const double h = rung->distance, slope = window.limit.slope;
  const double size = fmax(ladder->size, change_of(rung));
  double scale = fmin(size / fabs(slope), sqrt(size / fabs(window.limit.bend)));
  const Rung *above = rung_at(ladder, window.rung + 1);
  const double cubic = fabs(above->odd - slope * above->distance);
  if (cubic > CLEAR * size) scale = fmin(scale, above->distance * sqrt(change_of(above) / cubic));
  return (Slope){SLOPE_FOUND, slope, window.uncertainty, h, .scale = scale};
}

static Slope flaw_at(Ladder *ladder, int k, SlopeKind kind) {
  const Rung *rung = rung_at(ladder, k);
  const double h = rung->distance;
  const double kink = kind == SLOPE_KINK ? rung->even / h : INFINITY;
  return (Slope){kind, rung->odd / h, fabs(kink), h, ladder->curve->guess, .kink = kink};
}

// The ordinary case: the first window converges, and one far shorter rung bears it out.
static bool try_guess(Ladder *ladder, Slope *slope) {
  const int first = ladder->bottom > 0 ? ladder->bottom : 0;
  Window window = window_at(ladder, first);
  if (!window.sound && !is_within(ladder, window, GOAL)) return false;
  // Rounding calls for longer distances, and a larger misfit most likely for shorter ones.
  const int step = window.misfit > CLEAR * ladder->size ? -1 : 1;
  const int start = window.rung;
  window = improve(ladder, window, step);
  if (window.rung == start) window = improve(ladder, window, -step);
  if (!is_within(ladder, window, FAIR)) return false;
  if (!ladder->curve->analytic) {
    const double drop = log2(change(ladder, window.rung) / (1e4 * window.misfit)) / 2;
    const int k = (int)fmax(ladder->bottom, window.rung - fmax(2, drop));
    const double noise = fmin(16 * window.misfit, NOISE * ladder->size) + GOAL * change(ladder, k);
    if (misfit_of(ladder, window.rung, 2, rung_at(ladder, k)) > noise || k == window.rung ||
        (!is_within(ladder, window, GOAL) && has_kink(ladder, window.rung)))
      return false;
  }
  *slope = slope_of(ladder, window);
  return true;
}

// The lowest rung whose change stands clear of rounding, or that fails; above REACH if none.
static int first_clear_rung(Ladder *ladder) {
  const double clear = CLEAR * ladder->size;
  int low = ladder->bottom - 1, high = ladder->bottom;
  while (high <= REACH && change(ladder, high) <= clear) {
    low = high;
    high += STRIDE;
  }
  if (high > REACH) return REACH + 1;
  while (high - low > 1) {
    const int middle = low + (high - low) / 2;
    *(change(ladder, middle) <= clear ? &low : &high) = middle;
  }
  return high;
}

// A slope of zero, bounded by the changes below a rung and within a distance.
static Slope zero_within(Ladder *ladder, int top, double farthest) {
  Slope slope = {.kind = SLOPE_FOUND, .uncertainty = INFINITY};
  double most = 0;
  for (const Rung *rung = ladder->rungs; rung < ladder->rungs + REACH + top; rung++) {
    if (!rung->tried || rung->distance > farthest) continue;
    most = fmax(most, change_of(rung));
    const double bound = (most + ROUNDING * ladder->size) / rung->distance;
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
  const int last = ladder->bottom > FIRST_SHIFT / 2 ? ladder->bottom : FIRST_SHIFT / 2;
  Slope slope = zero_within(ladder, top, last < top ? rung_at(ladder, last)->distance : INFINITY);
  slope.level = true;
  return slope;
}

// Where nothing converges, the slope is still zero if the change falls faster than the distance
// does, or is mere noise as far as the first rung.
static Slope without_convergence(Ladder *ladder, int clear, int top) {
  int loud = clear;
  while (loud < top && change_of(&ladder->rungs[REACH + loud]) <= NOISE * ladder->size) loud++;
  bool vanishes = loud + WIDEST < top;
  for (int k = loud; vanishes && k < loud + WIDEST; k++)
    vanishes = change(ladder, k + 1) > 5 * change(ladder, k);
  if (vanishes) return zero_within(ladder, loud + 1, INFINITY);
  if (loud > 0 && loud > ladder->bottom) return level_below(ladder, loud);
  const int k = clear < top || clear == ladder->bottom ? clear : clear - 1;
  return flaw_at(ladder, k, clear < top && has_jump(ladder, k) ? SLOPE_JUMP : SLOPE_ERRATIC);
}

// A kink that is slight beside the slope shows only well above the rounding.
static Slope from_sound_window(Ladder *ladder, Window window) {
  window = improve(ladder, window, 1);
  if (is_within(ladder, window, GOAL)) return slope_of(ladder, window);
  for (int k = window.rung; k <= REACH && k < window.rung + STRIDE; k++) {
    if (window_at(ladder, k).uncertainty > 2 * window.uncertainty) break;
    if (has_kink(ladder, k)) return flaw_at(ladder, k, SLOPE_KINK);
  }
  return slope_of(ladder, window);
}

// Noise is level over many rungs, which need not all be tried.
static int past_noise(Ladder *ladder, int k) {
  const int stride = STRIDE / 2;
  double noise = change(ladder, k);
  for (; k + stride <= REACH && change(ladder, k + stride) < 8 * noise; k += stride)
    noise = fmax(noise, change(ladder, k + stride));
  return k;
}

// From the bottom up, so that the first convergence is the limit itself and leaps over nothing.
static Slope survey(Ladder *ladder) {
  const int clear = first_clear_rung(ladder);
  if (clear > REACH) return level_below(ladder, clear);
  if (clear == ladder->bottom && has_jump(ladder, clear)) return flaw_at(ladder, clear, SLOPE_JUMP);
  const double first_change = change(ladder, clear);
  if (clear > 0 && clear > ladder->bottom && ladder->size > 0 && first_change > EDGE * ladder->size)
    return level_below(ladder, clear);
  int k = clear;
  for (int windows = 0; k <= REACH && windows < CLIMB && isfinite(change(ladder, k)); windows++) {
    const Window window = window_at(ladder, k);
    if (window.sound) return from_sound_window(ladder, window);
    if (windows < WIDEST && has_kink(ladder, k)) return flaw_at(ladder, k, SLOPE_KINK);
    k = past_noise(ladder, k + 1);
  }
  return without_convergence(ladder, clear, k);
}

static Slope search(Ladder *ladder, const Curve *curve, int side) {
  *ladder = (Ladder){curve, fmax(curve->size, fabs(curve->value)), side, .bottom = -REACH};
  while (ladder->bottom < REACH &&
         nominal_distance(curve, ladder->bottom) < 4 * DBL_EPSILON * fabs(curve->origin))
    ladder->bottom++;
  Slope slope;
  if (!try_guess(ladder, &slope)) slope = survey(ladder);
  slope.side = side;
  slope.evaluations = ladder->evaluations;
  return slope;
}

// The side that still has values at the shortest distance that fails; or 0.
static int open_side(const Ladder *ladder) {
  for (int k = ladder->bottom; k < REACH; k++)
    if (isinf(change_of(&ladder->rungs[REACH + k]))) return ladder->rungs[REACH + k].side;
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
  const bool no_values = isinf(change(&ladder, ladder.bottom));
  Slope one_sided = search(&ladder, curve, side);
  one_sided.evaluations = central.evaluations += one_sided.evaluations;
  const bool better = one_sided.kind == SLOPE_FOUND &&
                      one_sided.uncertainty < SOUND * central.uncertainty &&
                      fabs(one_sided.value - central.value) < 4 * central.uncertainty;
  return no_values || better ? one_sided : central;
}
