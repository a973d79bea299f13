// Nodes lie on a lattice that is twice as fine as the elements. The ring's rows go outward, and its
// columns go counterclockwise from the lower right corner.
#include "app/bench/o_grid.h"

#include <math.h>

static const double RADIUS = 0.5, FAR_RADIUS = 20, CORE_HALF_SIDE = 0.2;

// The pipe's cells at the wall are e^-GRADING as thick as those at its core.
static const double GRADING = 3;

enum { WALL = 1, INLET, OUTLET, FLUID };
enum { GMSH_LINE = 8, GMSH_QUADRILATERAL = 10 };

// A quadrilateral's nodes on the lattice, in Gmsh's order.
static const int NODES[9][2] = {{0, 0}, {2, 0}, {2, 2}, {0, 2}, {1, 0},
                                {2, 1}, {1, 2}, {0, 1}, {1, 1}};

static int ring_node(const OGrid *grid, int row, int column) {
  return 1 + row * 8 * grid->quarter + column % (8 * grid->quarter);
}

// The core's rim is the ring's first row.
static int core_node(const OGrid *grid, int i, int j) {
  const int side = 2 * grid->quarter;
  if (i == side) return ring_node(grid, 0, j);
  if (j == side) return ring_node(grid, 0, 2 * side - i);
  if (i == 0) return ring_node(grid, 0, 3 * side - j);
  if (j == 0) return ring_node(grid, 0, 3 * side + i);
  return ring_node(grid, 2 * grid->layers + 1, 0) + (j - 1) * (side - 1) + i - 1;
}

static void print_ring_node(const OGrid *grid, int row, int column, FILE *stream) {
  const int side = 2 * grid->quarter, turns = column / side;
  const double outward = row / (2.0 * grid->layers), along = 2.0 * (column % side) / side - 1;
  double round = RADIUS * pow(FAR_RADIUS / RADIUS, outward), square = 0;
  if (grid->kind == O_GRID_PIPE) {
    const double share = expm1(-GRADING * outward) / expm1(-GRADING);
    round = RADIUS * share;
    square = CORE_HALF_SIDE * (1 - share);
  }
  const double x = square + round * cos(M_PI_4 * along);
  const double y = square * along + round * sin(M_PI_4 * along);
  const double cosine = cos(M_PI_2 * turns), sine = sin(M_PI_2 * turns);
  fprintf(stream, "%d %.17g %.17g 0\n", ring_node(grid, row, column), cosine * x - sine * y,
          sine * x + cosine * y);
}

static void print_nodes(const OGrid *grid, FILE *stream) {
  const int side = 2 * grid->quarter, inside = grid->kind == O_GRID_PIPE ? side - 1 : 0;
  fprintf(stream, "$Nodes\n%d\n", (2 * grid->layers + 1) * 4 * side + inside * inside);
  for (int row = 0; row <= 2 * grid->layers; row++)
    for (int column = 0; column < 4 * side; column++) print_ring_node(grid, row, column, stream);
  for (int j = 1; j <= inside; j++)
    for (int i = 1; i <= inside; i++)
      fprintf(stream, "%d %.17g %.17g 0\n", core_node(grid, i, j),
              CORE_HALF_SIDE * (2.0 * i / side - 1), CORE_HALF_SIDE * (2.0 * j / side - 1));
  fputs("$EndNodes\n", stream);
}

static void print_line(const OGrid *grid, int number, int group, int row, int column,
                       FILE *stream) {
  fprintf(stream, "%d %d 2 %d %d %d %d %d\n", number, GMSH_LINE, group, group,
          ring_node(grid, row, column), ring_node(grid, row, column + 2),
          ring_node(grid, row, column + 1));
}

static void print_quadrilateral(const OGrid *grid, int number,
                                int (*node)(const OGrid *grid, int i, int j), int i, int j,
                                FILE *stream) {
  fprintf(stream, "%d %d 2 %d %d", number, GMSH_QUADRILATERAL, FLUID, FLUID);
  for (int k = 0; k < 9; k++) fprintf(stream, " %d", node(grid, i + NODES[k][0], j + NODES[k][1]));
  fputc('\n', stream);
}

static void print_elements(const OGrid *grid, FILE *stream) {
  const bool pipe = grid->kind == O_GRID_PIPE;
  const int side = 2 * grid->quarter, last = 2 * grid->layers, core = pipe ? grid->quarter : 0;
  fprintf(stream, "$Elements\n%d\n", 4 * grid->quarter * (grid->layers + 2 - pipe) + core * core);
  int count = 0;
  for (int column = 0; column < 4 * side; column += 2) {
    print_line(grid, ++count, WALL, pipe ? last : 0, column, stream);
    if (!pipe) print_line(grid, ++count, column < side ? OUTLET : INLET, last, column, stream);
  }
  for (int j = 0; j < 2 * core; j += 2)
    for (int i = 0; i < 2 * core; i += 2)
      print_quadrilateral(grid, ++count, core_node, i, j, stream);
  for (int row = 0; row < last; row += 2)
    for (int column = 0; column < 4 * side; column += 2)
      print_quadrilateral(grid, ++count, ring_node, row, column, stream);
  fputs("$EndElements\n", stream);
}

bool o_grid_print(const void *grid, FILE *stream) {
  const bool pipe = ((const OGrid *)grid)->kind == O_GRID_PIPE;
  fprintf(stream, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n%d\n1 %d \"wall\"\n",
          pipe ? 2 : 4, WALL);
  if (!pipe) fprintf(stream, "1 %d \"inlet\"\n1 %d \"outlet\"\n", INLET, OUTLET);
  fprintf(stream, "2 %d \"fluid\"\n$EndPhysicalNames\n", FLUID);
  print_nodes(grid, stream);
  print_elements(grid, stream);
  return true;
}
