// Nodes that follow one another in an element's row mostly do so in a field too. So a few points of
// a row move as a tile: one short run of the field for each element, transposed on the way. A node
// that is not where its run puts it is a stray, and moves by itself.
#include "sem/space/batch.h"

#include "base/vector.h"
#include "sem/mesh/turns.h"

enum { RUN = 4 };

typedef double Run __attribute__((vector_size(RUN * sizeof(double)), aligned(8)));

typedef struct {
  LocalIndex starts[LANES]; // of each element's run
} Tile;

typedef struct {
  LocalIndex node;
  uint8_t i, j, lane;
} Stray;

// The moves of one plane of a batch. Its tiles go column by column, since a load must wait for a
// store that it overlaps, as the ends of neighbors' rows do.
typedef struct {
  const Tile *tiles;
  const Stray *strays, *end;
} PlaneMoves;

typedef struct {
  LocalIndex batch; // whose work drains the queue
  ReadAhead queue;
} Expected;

struct Batches {
  const Mesh *mesh;
  int planes;
  int tiled; // the points of a row that tiles cover: all, unless a field is shorter than a run
  LaneField scratch;
  Expected *expected;
  PlaneMoves *moves;     // [batch][plane]
  LocalIndex *frontiers; // [batch + 1]: earlier batches have no node from here on
};

static int smaller(int a, int b) {
  return a < b ? a : b;
}

// Returns the start of the run that holds the most of these nodes in their places.
static LocalIndex choose_run(const Mesh *mesh, const LocalIndex *nodes, int count) {
  LocalIndex best = 0;
  for (int i = 0, most = 0; i < count; i++) {
    const LocalIndex start = nodes[i] - i;
    int held = 0;
    for (int other = i; other < count; other++) held += nodes[other] == start + other;
    if (held <= most || start < 0 || start + RUN > mesh->node_count) continue;
    most = held;
    best = start;
  }
  return best;
}

// Takes from the two stores.
static PlaneMoves list_moves(const Batches *self, LocalIndex batch, int k, Tile **tiles,
                             Stray **strays) {
  const Mesh *mesh = self->mesh;
  const int n = mesh->order + 1;
  PlaneMoves moves = {*tiles, *strays, NULL};
  for (int first = 0; first < n; first += RUN)
    for (int j = 0; j < n; j++, ++*tiles)
      for (int lane = 0; lane < batch_width(mesh, batch); lane++) {
        const LocalIndex *row = mesh_nodes_of(mesh, batch * LANES + lane) + (k * n + j) * n;
        const int count = smaller(RUN, n - first);
        const LocalIndex start = (*tiles)->starts[lane] = choose_run(mesh, row + first, count);
        for (int i = first; i < first + count; i++)
          if (!self->tiled || row[i] != start + i - first)
            *(*strays)++ = (Stray){row[i], i, j, lane};
      }
  moves.end = *strays;
  return moves;
}

static LocalIndex find_frontier(const Batches *self, LocalIndex batch) {
  const Mesh *mesh = self->mesh;
  const LocalIndex *nodes = mesh_nodes_of(mesh, batch * LANES);
  LocalIndex frontier = self->frontiers[batch];
  for (int i = 0; i < batch_width(mesh, batch) * mesh->element_size; i++)
    if (nodes[i] >= frontier) frontier = nodes[i] + 1;
  return frontier;
}

Batches *batches_create(Pool *pool, const Mesh *mesh) {
  const int n = mesh->order + 1, planes = mesh->dimension == 3 ? n : 1;
  const ptrdiff_t pitch = lanes_pitch((ptrdiff_t)n * n);
  const size_t count = batch_count(mesh), points = (size_t)mesh->element_count * mesh->element_size;
  Batches *self = pool_take(pool, 1, sizeof *self);
  Lanes *room = pool_take(pool, BATCH_ARRAYS * pitch * planes, sizeof *room);
  PlaneMoves *moves = pool_take(pool, count * planes, sizeof *moves);
  LocalIndex *frontiers = pool_take(pool, count + 1, sizeof *frontiers);
  Tile *tiles = pool_take(pool, count * planes * n * ((n + RUN - 1) / RUN), sizeof *tiles);
  // Few points are strays, but pages that are never touched take no memory.
  Stray *strays = pool_take(pool, points, sizeof *strays);
  Expected *expected = pool_take(pool, 1, sizeof *expected);
  if (!self || !expected || !moves || !frontiers || !tiles || !strays) return NULL;
  *self = (Batches){.mesh = mesh,
                    .planes = planes,
                    .tiled = mesh->node_count < RUN ? 0 : n,
                    .scratch = {room, 0, planes * pitch, n, pitch},
                    .expected = expected,
                    .moves = moves,
                    .frontiers = frontiers};
  for (LocalIndex batch = 0; batch < batch_count(mesh); batch++) {
    for (int k = 0; k < planes; k++) *moves++ = list_moves(self, batch, k, &tiles, &strays);
    frontiers[batch + 1] = find_frontier(self, batch);
  }
  return self;
}

LaneField batch_scratch(const Batches *batches, int components) {
  LaneField scratch = batches->scratch;
  scratch.components = components;
  return scratch;
}

NodeRange batch_new_nodes(const Batches *batches, LocalIndex batch) {
  return (NodeRange){batches->frontiers[batch], batches->frontiers[batch + 1]};
}

void batch_clear_new_nodes(const Batches *batches, LocalIndex batch, int components,
                           double *field) {
  const NodeRange nodes = batch_new_nodes(batches, batch);
  for (int c = 0; c < components; c++, field += batches->mesh->node_count)
    vector_zero(nodes.end - nodes.first, field + nodes.first);
}

ReadAhead *batch_read_ahead(const Batches *batches) {
  return &batches->expected->queue;
}

void batch_expect(const Batches *batches, LocalIndex batch, const void *start, size_t bytes) {
  Expected *expected = batches->expected;
  if (expected->batch != batch) expected->queue.first = expected->queue.count = 0;
  expected->batch = batch;
  if (batch + 1 < batch_count(batches->mesh)) read_ahead_add(&expected->queue, start, bytes);
}

void batch_expect_nodes(const Batches *batches, LocalIndex batch, int components,
                        const double *field) {
  if (batch + 1 == batch_count(batches->mesh)) return;
  const NodeRange next = batch_new_nodes(batches, batch + 1);
  for (int c = 0; c < components; c++, field += batches->mesh->node_count)
    batch_expect(batches, batch, field + next.first, (next.end - next.first) * sizeof *field);
}

void batch_expect_elements(const Batches *batches, LocalIndex batch, int size,
                           const double *array) {
  if (batch + 1 == batch_count(batches->mesh)) return;
  batch_expect(batches, batch, array + (size_t)(batch + 1) * LANES * size,
               (size_t)batch_width(batches->mesh, batch + 1) * size * sizeof *array);
}

// A vector of runs has that of a lane, and beside it that of each fourth lane after it. `transpose`
// turns four of those into the vectors of the four points, and back.
#ifdef __AVX512F__
#define EACH_RUN(a, b, c, d) a, b, c, d, (a) + RUN, (b) + RUN, (c) + RUN, (d) + RUN

SPECIALIZED Lanes load_runs(const double *array, const size_t *starts) {
  return __builtin_shufflevector(*(const Run *)(array + starts[0]),
                                 *(const Run *)(array + starts[RUN]), 0, 1, 2, 3, 4, 5, 6, 7);
}

SPECIALIZED void add_runs(Lanes runs, double *array, const size_t *starts) {
  *(Run *)(array + starts[0]) += __builtin_shufflevector(runs, runs, 0, 1, 2, 3);
  *(Run *)(array + starts[RUN]) += __builtin_shufflevector(runs, runs, 4, 5, 6, 7);
}
#else
#define EACH_RUN(a, b, c, d) a, b, c, d

SPECIALIZED Lanes load_runs(const double *array, const size_t *starts) {
  return *(const Run *)(array + starts[0]);
}

SPECIALIZED void add_runs(Lanes runs, double *array, const size_t *starts) {
  *(Run *)(array + starts[0]) += runs;
}
#endif

SPECIALIZED void transpose(Lanes tile[RUN]) {
  const Lanes a = __builtin_shufflevector(tile[0], tile[1], EACH_RUN(0, LANES, 2, LANES + 2));
  const Lanes b = __builtin_shufflevector(tile[0], tile[1], EACH_RUN(1, LANES + 1, 3, LANES + 3));
  const Lanes c = __builtin_shufflevector(tile[2], tile[3], EACH_RUN(0, LANES, 2, LANES + 2));
  const Lanes d = __builtin_shufflevector(tile[2], tile[3], EACH_RUN(1, LANES + 1, 3, LANES + 3));
  tile[0] = __builtin_shufflevector(a, c, EACH_RUN(0, 1, LANES, LANES + 1));
  tile[1] = __builtin_shufflevector(b, d, EACH_RUN(0, 1, LANES, LANES + 1));
  tile[2] = __builtin_shufflevector(a, c, EACH_RUN(2, 3, LANES + 2, LANES + 3));
  tile[3] = __builtin_shufflevector(b, d, EACH_RUN(2, 3, LANES + 2, LANES + 3));
}

// Which way values go. Without `adds`, the array is only read.
typedef struct {
  bool adds;
  double factor;
} Transfer;

// Moves the first `count` points of a tile. The rest of each run gets zeros added.
SPECIALIZED void move_tile(Transfer transfer, int count, Lanes *points, double *array,
                           const size_t starts[LANES]) {
  Lanes tile[RUN];
  UNROLLED for (int i = 0; i < RUN; i++) {
    tile[i] = !transfer.adds ? load_runs(array, starts + i)
              : i < count    ? transfer.factor * points[i]
                             : (Lanes){0};
  }
  transpose(tile);
  UNROLLED for (int i = 0; i < RUN; i++) {
    if (transfer.adds)
      add_runs(tile[i], array, starts + i);
    else if (i < count)
      points[i] = tile[i];
  }
}

// `plane` starts at the column's first point.
SPECIALIZED void move_column(Transfer transfer, int count, const Mesh *mesh, const Tile *tiles,
                             LaneField plane, double *field) {
  const size_t node_count = mesh->node_count;
  for (int j = 0, n = mesh->order + 1; j < n; j++) {
    size_t starts[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) starts[lane] = tiles[j].starts[lane];
    for (int c = 0; c < plane.components; c++)
      move_tile(transfer, count, plane.values + j * plane.row + c * plane.component,
                field + c * node_count, starts);
  }
}

SPECIALIZED void move_tiles(Transfer transfer, const Batches *self, const Tile *tiles,
                            LaneField plane, double *field) {
  int left = self->tiled;
  for (; left >= RUN; left -= RUN, plane.values += RUN, tiles += self->tiled)
    move_column(transfer, RUN, self->mesh, tiles, plane, field);
  if (left > 0) move_column(transfer, left, self->mesh, tiles, plane, field);
}

// A stray that has been added leaves a zero, for its tile to add to the wrong node.
SPECIALIZED void move_strays(Transfer transfer, int components, PlaneMoves moves, LaneField plane,
                             double *field, size_t node_count) {
  for (const Stray *stray = moves.strays; stray < moves.end; stray++) {
    double *point = (double *)(plane.values + stray->j * plane.row + stray->i) + stray->lane;
    double *node = field + stray->node;
    for (int c = 0; c < components; c++, point += plane.component * LANES, node += node_count) {
      if (transfer.adds) *node += transfer.factor * *point;
      *point = transfer.adds ? 0 : *node;
    }
  }
}

SPECIALIZED void move_nodes(Transfer transfer, const Batches *self, LocalIndex batch,
                            LaneField plane, double *field) {
  const size_t node_count = self->mesh->node_count;
  const PlaneMoves *moves = self->moves + (size_t)batch * self->planes;
  for (int k = 0; k < self->planes; k++, plane.values += plane.plane) {
    if (!transfer.adds) move_tiles(transfer, self, moves[k].tiles, plane, field);
    if (plane.components == 3)
      move_strays(transfer, 3, moves[k], plane, field, node_count);
    else
      move_strays(transfer, plane.components, moves[k], plane, field, node_count);
    if (transfer.adds) move_tiles(transfer, self, moves[k].tiles, plane, field);
  }
}

static void clear_idle_lanes(const Batches *self, LocalIndex batch, LaneField nodal) {
  const int n = self->mesh->order + 1;
  for (int lane = batch_width(self->mesh, batch); lane < LANES; lane++)
    for (int c = 0; c < nodal.components; c++)
      for (int k = 0; k < self->planes; k++)
        for (int j = 0; j < n; j++)
          for (int i = 0; i < n; i++)
            nodal.values[c * nodal.component + k * nodal.plane + j * nodal.row + i][lane] = 0;
}

// Rotates the vectors on turned periodic faces, from the nodes to the elements' copies or back.
static void turn(const Mesh *mesh, LocalIndex batch, bool back, LaneField nodal) {
  if (!mesh->turns || nodal.components < mesh->dimension) return;
  const int n = mesh->order + 1;
  const size_t stride = nodal.component * LANES;
  for (int lane = 0; lane < batch_width(mesh, batch); lane++) {
    const TurnedCopies copies = turns_copies(mesh, batch * LANES + lane);
    for (const TurnedCopy *copy = copies.first; copy != copies.end; copy++) {
      const int i = copy->point % n, j = copy->point / n % n, k = copy->point / n / n;
      Lanes *at = nodal.values + k * nodal.plane + j * nodal.row + i;
      turns_rotate(mesh, copy, back, (double *)at + lane, stride);
    }
  }
}

// Memory delivers a stream several times as fast as the tiles' scattered reads. So this reads the
// batch's new nodes in order, which unlike prefetching wakes the processor's own read-ahead.
static void stream_in(const Batches *self, LocalIndex batch, int components,
                      const volatile double *field) {
  const NodeRange nodes = batch_new_nodes(self, batch);
  const size_t node_count = self->mesh->node_count;
  for (size_t node = nodes.first; node < nodes.end; node += CACHE_LINE / sizeof *field)
    for (int c = 0; c < components; c++) (void)field[c * node_count + node];
}

VECTOR_KERNEL void batch_gather(const Batches *batches, LocalIndex batch, const double *field,
                                LaneField nodal) {
  stream_in(batches, batch, nodal.components, field);
  move_nodes((Transfer){false, 1}, batches, batch, nodal, (double *)field);
  clear_idle_lanes(batches, batch, nodal);
  turn(batches->mesh, batch, false, nodal);
}

VECTOR_KERNEL void batch_scatter_add(const Batches *batches, LocalIndex batch, double factor,
                                     LaneField nodal, double *field) {
  stream_in(batches, batch, nodal.components, field);
  turn(batches->mesh, batch, true, nodal);
  clear_idle_lanes(batches, batch, nodal);
  move_nodes((Transfer){true, factor}, batches, batch, nodal, field);
}

SPECIALIZED void move_array(Transfer transfer, const Mesh *mesh, LocalIndex batch, int size,
                            Lanes *values, double *array) {
  const int width = batch_width(mesh, batch);
  size_t starts[LANES];
  for (int lane = 0; lane < LANES; lane++) starts[lane] = ((size_t)batch * LANES + lane) * size;
  int i = 0;
  for (; width == LANES && i + RUN <= size; i += RUN)
    move_tile(transfer, RUN, values + i, array + i, starts);
  for (; i < size; i++)
    for (int lane = 0; lane < LANES; lane++)
      if (!transfer.adds)
        values[i][lane] = lane < width ? array[starts[lane] + i] : 0;
      else if (lane < width)
        array[starts[lane] + i] += transfer.factor * values[i][lane];
}

VECTOR_KERNEL void batch_read(const Mesh *mesh, LocalIndex batch, int size, const double *array,
                              Lanes *values) {
  move_array((Transfer){false, 1}, mesh, batch, size, values, (double *)array);
}

VECTOR_KERNEL void batch_add(const Mesh *mesh, LocalIndex batch, int size, double factor,
                             const Lanes *values, double *array) {
  move_array((Transfer){true, factor}, mesh, batch, size, (Lanes *)values, array);
}
