// The search for a slope, on functions of many shapes and scales.
#include <math.h>
#include <string.h>

#include "adjoint/verify/slope.h"
#include "base/hash.h"
#include "support/support.h"

// height * (shape((x - origin) / width) + noise)
typedef struct {
  double (*shape)(double);
  double origin, width, height, noise;
} Function;

typedef struct {
  const char *name;
  double (*shape)(double);
  double slope, accuracy;
} Shape;

#define SHAPE(name, formula)                                                                       \
  static double name(double s) {                                                                   \
    return formula;                                                                                \
  }

SHAPE(line, 1 + s)
SHAPE(through_zero, sin(s))
SHAPE(growth, exp(s))
SHAPE(wave, 2 + sin(2 * M_PI * s + 1))
SHAPE(spot, exp(-(s - 0.5) * (s - 0.5)))
SHAPE(pulse, pow(fmax(0, 1 - (s - 0.5) * (s - 0.5)), 3))
SHAPE(odd_spot, 1 + s * exp(-s * s))
SHAPE(spot_on_a_ramp, spot(s) + 1e-3 * s)
SHAPE(odd_spot_on_a_ramp, odd_spot(s) + 1e-3 * s)
SHAPE(weak, 1 + 1e-6 * sin(s))
SHAPE(pole, 1 / (1 - s))
SHAPE(fenced, fabs(s) < 0.01 ? exp(s) : NAN)
SHAPE(blowing_up, s < 0.1 ? exp(s) : INFINITY)
SHAPE(half, s >= 0 ? exp(s) : NAN)
SHAPE(near_a_kink, 1 + fabs(s + 0.01))
SHAPE(near_a_jump, exp(s) + (s > 0.01))

SHAPE(constant, 1 + 0 * s)
SHAPE(nothing, 0 * s)
SHAPE(peak, exp(-s *s))
SHAPE(valley, (1 + s) * s * s)
SHAPE(inflection, 1 + s * s * s)
SHAPE(penalty, 1 + pow(fmax(0, s), 2))

SHAPE(kink, 1 + fmax(s, 3 * s) + s * s)
SHAPE(slight_kink, exp(s) + 1e-4 * fabs(s))
SHAPE(jump, exp(s) + (s > 0))
SHAPE(lone_point, s == 0 ? 1 : NAN)
SHAPE(dead_zone, 1 + s - fmax(-1, fmin(s, 1)))
SHAPE(on_top_of_much, exp((86400 + s) - 86400))
SHAPE(near_the_end, s > -1e-20 ? exp(s) : NAN)

static double evaluate(void *context, double offset) {
  const Function *function = context;
  const double x = function->origin + offset;
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  return function->height * (function->shape((x - function->origin) / function->width) +
                             function->noise * hash_to_real(hash_mix(0, hash_mix(0, bits))));
}

// In the units of the shape.
static Slope find(Function function, double size) {
  Slope slope = slope_find(&(Curve){.evaluate = evaluate,
                                    .context = &function,
                                    .origin = function.origin,
                                    .value = evaluate(&function, 0),
                                    .size = size,
                                    .guess = function.origin == 0 ? 1 : fabs(function.origin)});
  slope.value *= function.width / function.height;
  slope.kink *= function.width / function.height;
  slope.uncertainty *= function.width / fabs(function.height);
  return slope;
}

// Origins and widths.
static const double PLACES[][2] = {
    {0, 1},          {0, 1e-7},  {0, 1e-15}, {0, 1e9},       {0, 3e14},
    {1, 1},          {-0.3, 40}, {1e-9, 1},  {1e-9, 1e-9},   {1e-9, 1e9},
    {86400.1, 0.03}, {1e9, 1e9}, {1e9, 700}, {-1e-6, 1e-11}, {0.99999999999999989, 1e-3}};
static const double HEIGHTS[] = {1, -3e-20, 7e12};
#define COUNT(array) (sizeof(array) / sizeof *(array))

// The uncertainty must be honest, and both it and the error small.
static void assert_found_everywhere(Shape shape, double noise) {
  for (size_t p = 0; p < COUNT(PLACES); p++)
    for (size_t h = 0; h < COUNT(HEIGHTS); h++) {
      const Slope slope =
          find((Function){shape.shape, PLACES[p][0], PLACES[p][1], HEIGHTS[h], noise}, 0);
      const double error = fabs(slope.value - shape.slope);
      if (slope.kind != SLOPE_FOUND || !(error <= 4 * slope.uncertainty) ||
          !(slope.uncertainty <= shape.accuracy) || slope.evaluations > 160)
        fail_msg("%s at %g, %g wide, %g high: kind %d, %.12g +- %.1e after %d values", shape.name,
                 PLACES[p][0], PLACES[p][1], HEIGHTS[h], slope.kind, slope.value, slope.uncertainty,
                 slope.evaluations);
    }
}

#define ROW(shape, slope, accuracy) ((Shape){#shape, shape, slope, accuracy})

static void slopes_are_found_at_any_scale(void **state) {
  (void)state;
  const Shape shapes[] = {ROW(line, 1, 1e-7),
                          ROW(through_zero, 1, 1e-7),
                          ROW(growth, 1, 1e-7),
                          ROW(wave, 2 * M_PI * cos(1), 1e-7),
                          ROW(spot, exp(-0.25), 1e-7),
                          ROW(pulse, 27.0 / 16, 1e-7),
                          ROW(odd_spot, 1, 1e-7),
                          ROW(spot_on_a_ramp, exp(-0.25) + 1e-3, 1e-7),
                          ROW(odd_spot_on_a_ramp, 1.001, 1e-7),
                          ROW(weak, 1e-6, 1e-12),
                          ROW(pole, 1, 1e-7),
                          ROW(fenced, 1, 1e-7),
                          ROW(blowing_up, 1, 1e-7),
                          ROW(half, 1, 1e-6),
                          ROW(near_a_kink, 1, 1e-7),
                          ROW(near_a_jump, 1, 1e-7)};
  for (size_t i = 0; i < COUNT(shapes); i++) assert_found_everywhere(shapes[i], 0);
}

static void noise_shows_in_the_uncertainty(void **state) {
  (void)state;
  const double noises[] = {1e-14, 1e-12, 1e-9};
  for (size_t i = 0; i < COUNT(noises); i++) {
    const double accuracy = fmax(1e-7, 1e4 * noises[i]);
    assert_found_everywhere(ROW(growth, 1, accuracy), noises[i]);
    assert_found_everywhere(ROW(spot, exp(-0.25), accuracy), noises[i]);
    assert_found_everywhere(ROW(peak, 0, accuracy), noises[i]);
  }
}

static void zero_slopes_get_a_bound(void **state) {
  (void)state;
  const Shape shapes[] = {ROW(peak, 0, 1e-10), ROW(valley, 0, 1e-10), ROW(inflection, 0, 1e-10),
                          ROW(penalty, 0, 1e-5)};
  for (size_t i = 0; i < COUNT(shapes); i++) assert_found_everywhere(shapes[i], 0);
  const Function flat[] = {{constant, 0, 1, 1, 0},
                           {nothing, 3, 1, 1, 0},
                           {dead_zone, 0, 1, 1, 0},
                           {constant, 2, 1, 1, 1e-12},
                           {nothing, 2, 1, 1, 1e-16}};
  for (size_t i = 0; i < COUNT(flat); i++) {
    const Slope slope = find(flat[i], flat[i].noise > 0);
    assert_int_equal(slope.kind, SLOPE_FOUND);
    assert_near(slope.value, 0, 0);
    assert_near(slope.uncertainty, 0, 1e-14 + 100 * flat[i].noise);
  }
}

static void changes_lost_in_rounding_are_not_taken_for_zero(void **state) {
  (void)state;
  const Function functions[] = {{on_top_of_much, 0, 1, 1, 0},
                                {on_top_of_much, 1e-9, 1, 1, 0},
                                {near_the_end, 1e-20, 1, 1, 0}};
  for (size_t i = 0; i < COUNT(functions); i++) assert_near(find(functions[i], 0).value, 1, 1e-6);
}

static void kinks_and_jumps_are_noticed(void **state) {
  (void)state;
  for (size_t p = 0; p < COUNT(PLACES); p++) {
    const double origin = PLACES[p][0], width = PLACES[p][1];
    const Slope sharp = find((Function){kink, origin, width, 1, 0}, 0);
    assert_int_equal(sharp.kind, SLOPE_KINK);
    assert_near(sharp.value - sharp.kink, 1, 0.01);
    assert_near(sharp.value + sharp.kink, 3, 0.01);
    const Slope slight = find((Function){slight_kink, origin, width, 1, 0}, 0);
    assert_int_equal(slight.kind, SLOPE_KINK);
    assert_near(slight.kink, 1e-4, 1e-5);
    assert_int_equal(find((Function){jump, origin, width, 1, 0}, 0).kind, SLOPE_JUMP);
  }
}

static void chaos_and_lone_points_have_no_slope(void **state) {
  (void)state;
  assert_int_equal(find((Function){constant, 1, 1, 1, 0.1}, 0).kind, SLOPE_ERRATIC);
  assert_int_equal(find((Function){constant, 0, 1, 1, 0.1}, 0).kind, SLOPE_ERRATIC);
  assert_int_equal(find((Function){lone_point, 1, 1, 1, 0}, 0).kind, SLOPE_ERRATIC);
}

static void a_fair_guess_costs_six_values(void **state) {
  (void)state;
  assert_int_equal(find((Function){growth, 1, 1, 1, 0}, 0).evaluations, 6);
  assert_int_equal(find((Function){spot, 1e-6, 3e-6, 1e9, 0}, 0).evaluations, 6);
  assert_in_range(find((Function){growth, 1, 1e3, 1, 0}, 0).evaluations, 6, 12);
  assert_in_range(find((Function){growth, 1, 1e-2, 1, 0}, 0).evaluations, 6, 12);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(slopes_are_found_at_any_scale),
      cmocka_unit_test(noise_shows_in_the_uncertainty),
      cmocka_unit_test(zero_slopes_get_a_bound),
      cmocka_unit_test(changes_lost_in_rounding_are_not_taken_for_zero),
      cmocka_unit_test(kinks_and_jumps_are_noticed),
      cmocka_unit_test(chaos_and_lone_points_have_no_slope),
      cmocka_unit_test(a_fair_guess_costs_six_values),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
