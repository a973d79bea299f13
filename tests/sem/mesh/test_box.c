// The division of a box among ranks, and the choice of its solver.
#include "sem/mesh/box.h"
#include "support/support.h"

static void grids_balance_the_elements(void **state) {
  (void)state;
  static const struct {
    Box box;
    int ranks;
    BoxGrid grid;
  } ROWS[] = {
      {{.dimension = 2, .elements = {4, 4, 1}}, 3, {{1, 3, 1}}},
      {{.dimension = 2, .elements = {4, 4, 1}}, 64, {{1, 4, 1}}},
      {{.dimension = 2, .elements = {100, 2, 1}}, 10, {{10, 1, 1}}},
      {{.dimension = 3, .elements = {8, 8, 8}}, 2, {{1, 1, 2}}},
      {{.dimension = 3, .elements = {8, 8, 8}}, 7, {{1, 2, 3}}},
      {{.dimension = 3, .elements = {8, 2, 8}}, 1000, {{8, 1, 8}}},
      {{.dimension = 3, .elements = {8, 8, 8}, .in_blocks = true}, 8, {{2, 2, 2}}},
      {{.dimension = 2, .elements = {4, 4, 1}, .in_blocks = true}, 64, {{4, 4, 1}}},
  };
  for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++) {
    const BoxGrid grid = box_choose_grid(&ROWS[i].box, ROWS[i].ranks);
    assert_memory_equal(&grid, &ROWS[i].grid, sizeof grid);
  }
}

// The mesh chooses its grid again, among the ranks that are left.
static void usable_ranks_are_all_used(void **state) {
  (void)state;
  for (int shape = 0; shape < 2 * 7 * 7 * 7; shape++) {
    const Box box = {.dimension = 3,
                     .elements = {1 + shape % 7, 1 + shape / 7 % 7, 1 + shape / 49 % 7},
                     .in_blocks = shape >= 7 * 7 * 7};
    for (int ranks = 1; ranks <= 50; ranks++) {
      const int usable = box_usable_ranks(&box, ranks);
      assert_in_range(usable, 1, ranks);
      assert_int_equal(box_usable_ranks(&box, usable), usable);
    }
  }
}

static void direct_solver_is_left_by_the_points_along_the_axes(void **state) {
  (void)state;
  assert_true(box_suits_direct_solver(&(Box){.dimension = 3, .elements = {111, 111, 111}}, 12));
  assert_false(box_suits_direct_solver(&(Box){.dimension = 3, .elements = {112, 112, 112}}, 12));
  assert_false(box_suits_direct_solver(&(Box){.dimension = 2, .elements = {600, 1, 1}}, 7));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(grids_balance_the_elements), cmocka_unit_test(usable_ranks_are_all_used),
      cmocka_unit_test(direct_solver_is_left_by_the_points_along_the_axes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
