#include "schedule/binomial.h"

// With c snapshots and no step taken more than t times, reach(c, t) = C(c + t, t) steps can be
// reversed. Let t be the least that reaches all n. An advance by i is optimal if the steps behind
// it need t - 1 more passes, and those ahead need t with one snapshot fewer:
//
//   reach(c, t - 2) <= i <= reach(c, t - 1),    reach(c - 1, t - 1) <= n - i <= reach(c - 1, t).
//
// This takes the largest such i, using reach(c - 1, t - 1) = reach(c, t - 1) - reach(c, t - 2).
int64_t ckpt_binomial_advance(int64_t steps, int64_t snapshots) {
  if (snapshots == 1) return steps - 1; // the search below would take as many rounds
  int64_t reach = 1, gain = 1;          // reach(c, t - 1) and reach(c - 1, t - 1)
  for (int64_t t = 1;; t++) {
    // The next gain is reach c / t, split so that it cannot overflow.
    const int64_t missing = steps - reach;
    if (reach / t > missing / snapshots) break;
    const int64_t whole = reach / t * snapshots, part = reach % t * snapshots / t;
    if (part >= missing - whole) break;
    gain = whole + part;
    reach += gain;
  }
  return reach < steps - gain ? reach : steps - gain;
}
