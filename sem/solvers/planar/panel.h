// The dense work of the multifrontal method, for cholesky.h. Eliminating the pivots of a front,
//
//   [A B']   [L 0] [I 0] [L' X']
//   [B C ] = [X I] [0 U] [0  I ],
//
// leaves the update U, and the panel P = [L^-1; -X L^-1]. Forward and back substitution are then
// products with P and P'. Memory limits their speed, so P lies in square tiles, in the order in
// which the one reads them and the other reads them backward. Each column of a tile has a stream of
// its own, since a core reads several streams much faster than one.
#ifndef NEKADJ_SEM_SOLVERS_PLANAR_PANEL_H
#define NEKADJ_SEM_SOLVERS_PLANAR_PANEL_H

#include <stdbool.h>
#include <stddef.h>

// The edge of a tile, and the most right-hand sides ("sides") that a panel serves in one pass.
enum { TILE = 4, MOST_SIDES = 2 };

typedef struct {
  int pivots, border; // the sizes of A and C
} PanelShape;

static inline int panel_padded(int count) {
  return (count + TILE - 1) / TILE * TILE;
}

// The length of a front's vector, in which the pivots and the border are each padded with zeros.
static inline int panel_rows(PanelShape shape) {
  return panel_padded(shape.pivots) + panel_padded(shape.border);
}

// Where a panel starts in the first stream, and the distance to the next stream.
typedef struct {
  double *start;
  size_t spacing;
} Panel;

// Returns the doubles that it takes of each stream.
size_t panel_size(PanelShape shape);

// Takes the front's lower triangle by columns, and leaves P and U in its place. Returns false if A
// is not positive definite.
bool panel_eliminate(PanelShape shape, double *front);

// These two then copy out P, over zeros or another panel of its shape, and U's lower triangle.
void panel_pack(PanelShape shape, const double *front, Panel panel);
void panel_copy_update(PanelShape shape, const double *front, double *update);

// whole = P pivots, and pivots = P' whole. `whole` is [side][panel_rows], and `pivots` is
// [side][stride], padded likewise.
void panel_apply(PanelShape shape, Panel panel, int sides, const double *pivots, size_t stride,
                 double *whole);
void panel_apply_transpose(PanelShape shape, Panel panel, int sides, const double *whole,
                           double *pivots, size_t stride);

#endif
