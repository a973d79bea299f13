// Evenly spaced knots in time, and the function that is straight between values at them and
// constant outside: a signal. Cases evaluate signals with it, and adjoints transpose that.
#ifndef NEKADJ_BASE_KNOTS_H
#define NEKADJ_BASE_KNOTS_H

typedef struct {
  int count;        // at least 2
  double window[2]; // the times of the first and the last
} Knots;

// A time lies this share of the way from a knot to the next.
typedef struct {
  int knot;
  double share;
} KnotPlace;

// These two return the time between two knots, and the time of one.
double knots_spacing(Knots knots);
double knots_time(Knots knots, int knot);

// Finds a time among the knots. One outside the window counts as its nearer end.
KnotPlace knots_locate(Knots knots, double time);

// Returns the function's value at a time.
double knots_interpolate(Knots knots, const double *values, double time);

// The transpose of that: adds a weight to the two knots around the time.
void knots_spread(Knots knots, double time, double weight, double *values);

#endif
