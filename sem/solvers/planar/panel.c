#include "sem/solvers/planar/panel.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "base/vector.h"
#include "sem/element/lanes.h"
#include "sem/element/read_ahead.h"

// A column of a tile.
typedef double Column __attribute__((vector_size(TILE * sizeof(double)), aligned(8), may_alias));

// Tiles between the one in use and the one that is asked of memory.
enum { AHEAD = 128 };

// The inverse of a Helmholtz matrix decays exponentially, and subnormal numbers are slow.
static const double NEGLIGIBLE = 1e-100;

size_t panel_size(PanelShape shape) {
  const size_t pivots = panel_padded(shape.pivots);
  return pivots / TILE * ((pivots + TILE) / 2 + panel_padded(shape.border));
}

void panel_pack(PanelShape shape, const double *front, Panel panel) {
  const int size = shape.pivots + shape.border, gap = panel_padded(shape.pivots) - shape.pivots;
  for (int first = 0; first < shape.pivots; first += TILE) {
    for (int column = first; column < first + TILE && column < shape.pivots; column++)
      for (int row = column; row < size; row++) {
        const double entry = front[(size_t)column * size + row];
        const size_t below = row - first + (row < shape.pivots ? 0 : gap);
        panel.start[(column - first) * panel.spacing + below] =
            fabs(entry) < NEGLIGIBLE ? 0 : entry;
      }
    panel.start += panel_rows(shape) - first;
  }
}

bool panel_eliminate(PanelShape shape, double *front) {
  const int pivots = shape.pivots, border = shape.border, size = pivots + border;
  if (pivots == 0) return true;
  double *below = front + pivots, *update = below + (size_t)pivots * size;
  if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', pivots, front, size) != 0) return false;
  cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, border, pivots, 1,
              front, size, below, size);
  cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, border, pivots, -1, below, size, 1, update,
              size);
  LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', pivots, front, size);
  cblas_dtrmm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, border, pivots, -1,
              front, size, below, size);
  return true;
}

void panel_copy_update(PanelShape shape, const double *front, double *update) {
  const size_t pivots = shape.pivots, border = shape.border, size = pivots + border;
  for (size_t j = 0; j < border; j++)
    vector_copy(border - j, front + (pivots + j) * (size + 1), update + j * (border + 1));
}

// These two are inlined for each number of sides, so that their small arrays are registers.
SPECIALIZED void multiply(PanelShape shape, Panel panel, int sides, const double *pivots,
                          size_t stride, Column *whole) {
  const int rows = panel_rows(shape) / TILE;
  const Column *tile = (const Column *)panel.start;
  const size_t spacing = panel.spacing / TILE;
  for (int i = 0; i < sides * rows; i++) whole[i] = (Column){0};
  for (int first = 0; first * TILE < shape.pivots; first++) {
    double factors[MOST_SIDES][TILE];
    for (int side = 0; side < sides; side++)
      for (int j = 0; j < TILE; j++) factors[side][j] = pivots[side * stride + first * TILE + j];
    for (int row = first; row < rows; row++, tile++) {
      for (int j = 0; j < TILE; j++)
        __builtin_prefetch(tile + j * spacing + AHEAD, 0, INTO_SECOND_LEVEL);
      for (int side = 0; side < sides; side++) {
        Column sum = whole[side * rows + row];
        for (int j = 0; j < TILE; j++) sum += factors[side][j] * tile[j * spacing];
        whole[side * rows + row] = sum;
      }
    }
  }
}

SPECIALIZED void multiply_transpose(PanelShape shape, Panel panel, int sides, const Column *whole,
                                    double *pivots, size_t stride) {
  const int rows = panel_rows(shape) / TILE;
  const Column *tile = (const Column *)(panel.start + panel_size(shape));
  const size_t spacing = panel.spacing / TILE;
  for (int first = panel_padded(shape.pivots) / TILE - 1; first >= 0; first--) {
    Column sums[MOST_SIDES][TILE] = {0};
    for (int row = rows - 1; row >= first; row--) {
      tile--;
      for (int j = 0; j < TILE; j++)
        __builtin_prefetch(tile + j * spacing - AHEAD, 0, INTO_SECOND_LEVEL);
      for (int side = 0; side < sides; side++)
        for (int j = 0; j < TILE; j++)
          sums[side][j] += tile[j * spacing] * whole[side * rows + row];
    }
    for (int side = 0; side < sides; side++)
      for (int j = 0; j < TILE; j++) {
        const Column sum = sums[side][j];
        pivots[side * stride + first * TILE + j] = (sum[0] + sum[2]) + (sum[1] + sum[3]);
      }
  }
}

void panel_apply(PanelShape shape, Panel panel, int sides, const double *pivots, size_t stride,
                 double *whole) {
  if (sides == 1)
    multiply(shape, panel, 1, pivots, stride, (Column *)whole);
  else
    multiply(shape, panel, MOST_SIDES, pivots, stride, (Column *)whole);
}

void panel_apply_transpose(PanelShape shape, Panel panel, int sides, const double *whole,
                           double *pivots, size_t stride) {
  if (sides == 1)
    multiply_transpose(shape, panel, 1, (const Column *)whole, pivots, stride);
  else
    multiply_transpose(shape, panel, MOST_SIDES, (const Column *)whole, pivots, stride);
}
