#include "schedule/prices.h"

#include <stdlib.h>

#include "array.h"

enum { BISECTIONS = 16 };

// The best schedule above some snapshots, at one price.
typedef struct {
  double profit, length;
  double pass; // ckpt_room_pass
} Offer;

// Takes the offers from the price before this one, less 1, to this one. At a price of 1 or less
// they depend on no others, because only single steps pay.
static void raise_price(Offer *offers, int64_t levels, double price, bool reruns) {
  for (int64_t j = levels - 1; j >= 0; j--) {
    const double pass = offers[j].pass;
    Offer best = {price - reruns, 1, pass};
    if (price > 1) best = (Offer){(price - 1) * pass + 1 - reruns, pass, pass};
    if (price > 1 && j + 1 < levels && offers[j].profit + offers[j + 1].profit > best.profit) {
      best.profit = offers[j].profit + offers[j + 1].profit;
      best.length = offers[j].length + offers[j + 1].length;
    }
    offers[j] = best;
  }
}

// Returns the length of the whole schedule when row r has the price r + fraction. Fills in the
// table, unless it is NULL.
static double length_at(const Prices *prices, Offer *offers, double fraction, bool reruns,
                        double *table) {
  for (int64_t row = 0; row < prices->rows; row++) {
    raise_price(offers, prices->levels, (double)row + fraction, reruns);
    for (int64_t j = 0; table && j < prices->levels; j++) *table++ = offers[j].length;
  }
  return offers[0].length;
}

static bool bisect(Prices *prices, Offer *offers, int64_t steps, bool reruns, Failure *failure) {
  do raise_price(offers, prices->levels, (double)++prices->rows, reruns);
  while (offers[0].length < (double)steps);
  double low = 0, high = 1;
  for (int i = 0; i < BISECTIONS; i++) {
    const double middle = (low + high) / 2;
    *(length_at(prices, offers, middle, reruns, NULL) < (double)steps ? &low : &high) = middle;
  }
  const size_t entries = (size_t)(prices->rows * prices->levels);
  prices->shorter = calloc(2 * entries, sizeof(double));
  if (!prices->shorter)
    return ckpt_fail_memory(failure, 2.0 * sizeof(double) * (double)entries, "the schedule");
  prices->longer = prices->shorter + entries;
  length_at(prices, offers, low, reruns, prices->shorter);
  length_at(prices, offers, high, reruns, prices->longer);
  prices->steps = steps;
  return true;
}

bool ckpt_prices_settle(Prices *prices, const Room *room, int64_t steps, int64_t top,
                        Failure *failure) {
  if (steps == prices->steps) return true;
  ckpt_prices_free(prices);
  prices->levels = top + 1;
  Offer *offers = calloc((size_t)prices->levels, sizeof *offers);
  if (!offers) return ckpt_fail_memory(failure, (double)top * sizeof *offers, "the schedule");
  for (int64_t j = 0; j <= top; j++) offers[j].pass = (double)ckpt_room_pass(room, j);
  const bool settled = bisect(prices, offers, steps, room->reruns, failure);
  free(offers);
  return settled;
}

static int64_t length_in(const Prices *prices, const double *table, int64_t row, int64_t level) {
  const double length = table[row * prices->levels + level];
  return length < (double)prices->steps ? (int64_t)length : prices->steps;
}

int64_t ckpt_prices_advance(const Prices *prices, const Room *room, int64_t steps, int64_t level) {
  int64_t row = 1; // the first whose longer schedule covers the steps
  for (int64_t last = prices->rows - 1; row < last;) {
    const int64_t middle = (row + last) / 2;
    if (length_in(prices, prices->longer, middle, level) < steps)
      row = middle + 1;
    else
      last = middle;
  }
  // The steps behind get their longer schedule before those ahead get more than their shorter one.
  int64_t advance = steps - length_in(prices, prices->shorter, row, level + 1);
  advance = ckpt_max(advance, length_in(prices, prices->shorter, row - 1, level));
  advance = ckpt_min(advance, length_in(prices, prices->longer, row - 1, level));
  // Whatever the prices say, the steps ahead fill a pass, and at the top level no more than that.
  const int64_t most = ckpt_max(1, steps - ckpt_room_pass(room, level + 1));
  return level + 2 == prices->levels ? most : ckpt_min(advance, most);
}

void ckpt_prices_free(Prices *prices) {
  free(prices->shorter);
  *prices = (Prices){0};
}
