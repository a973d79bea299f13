#include "sem/mesh/box.h"

#include <stdint.h>

static int rank_count(BoxGrid grid) {
  return grid.ranks[0] * grid.ranks[1] * grid.ranks[2];
}

static int64_t busiest_share(const Box *box, BoxGrid grid) {
  int64_t elements = 1;
  for (int axis = 0; axis < 3; axis++) elements *= (box->elements[axis] - 1) / grid.ranks[axis] + 1;
  return elements;
}

// Each divided axis costs the direct solver two transposes.
static int divided_axes(BoxGrid grid) {
  return (grid.ranks[0] > 1) + (grid.ranks[1] > 1) + (grid.ranks[2] > 1);
}

static bool is_better(const Box *box, BoxGrid grid, BoxGrid best) {
  if (busiest_share(box, grid) != busiest_share(box, best))
    return busiest_share(box, grid) < busiest_share(box, best);
  if (rank_count(grid) != rank_count(best)) return rank_count(grid) > rank_count(best);
  return divided_axes(grid) < divided_axes(best);
}

// The element faces through which the busiest rank's block meets others.
static int64_t surface(const Box *box, BoxGrid grid) {
  int64_t faces = 0;
  for (int axis = 0; axis < 3; axis++)
    if (grid.ranks[axis] > 1)
      faces += (grid.ranks[axis] > 2 ? 2 : 1) * busiest_share(box, grid) /
               ((box->elements[axis] - 1) / grid.ranks[axis] + 1);
  return faces;
}

static BoxGrid choose_blocks(const Box *box, int ranks) {
  BoxGrid best = {{1, 1, 1}};
  for (int x = 1; x <= ranks && x <= box->elements[0]; x++)
    for (int y = 1; y <= ranks / x && y <= box->elements[1]; y++) {
      const BoxGrid grid = {
          {x, y, ranks / x / y < box->elements[2] ? ranks / x / y : box->elements[2]}};
      const bool tied = busiest_share(box, grid) == busiest_share(box, best) &&
                        rank_count(grid) == rank_count(best);
      if (tied ? surface(box, grid) < surface(box, best) : is_better(box, grid, best)) best = grid;
    }
  return best;
}

// The direct solver's work for each point grows with this sum, and its transposes cross the
// machine.
bool box_suits_direct_solver(const Box *box, int order) {
  enum { MOST_AXIS_POINTS = 4000 };
  int64_t points = 0;
  for (int axis = 0; axis < box->dimension; axis++) points += (int64_t)box->elements[axis] * order;
  return points <= MOST_AXIS_POINTS;
}

BoxGrid box_choose_grid(const Box *box, int ranks) {
  if (box->in_blocks) return choose_blocks(box, ranks);
  BoxGrid best = {{1, 1, 1}};
  // The first of equals wins. It divides the slowest axes, whose planes are contiguous.
  for (int whole = 0; whole < box->dimension; whole++) {
    const int first = whole == 0 ? 1 : 0, second = whole == 2 ? 1 : 2;
    for (int across = 1; across <= ranks && across <= box->elements[first]; across++) {
      BoxGrid grid = {{1, 1, 1}};
      const int rest = ranks / across;
      grid.ranks[first] = across;
      grid.ranks[second] = rest < box->elements[second] ? rest : box->elements[second];
      if (is_better(box, grid, best)) best = grid;
    }
  }
  return best;
}

int box_usable_ranks(const Box *box, int ranks) {
  return rank_count(box_choose_grid(box, ranks));
}
