// Nodes that follow one another in an element mostly do so in a field too. Four such nodes of four
// elements are a tile, which moves as four vectors and is transposed on the way. The other nodes of
// the four move one point at a time. Each batch has a list of either kind of move.
#include "sem/space/batch.h"

#include "sem/mesh/turns.h"

enum { TILE = 4 };

typedef double Quad __attribute__((vector_size(TILE * sizeof(double)), aligned(8)));

typedef struct {
  LocalIndex nodes[TILE]; // the first of each element
  uint8_t i, j, k, lane;  // the first point, and the first lane
} Move;

typedef struct {
  const Move *tiles, *points, *end;
} Moves;

struct Batches {
  const Mesh *mesh;
  LaneField scratch;
  Moves *moves; // [batch]
};

static bool is_tile(const Mesh *mesh, LocalIndex element, int point) {
  if (element + TILE > mesh->element_count) return false;
  for (int lane = 0; lane < TILE; lane++) {
    const LocalIndex *nodes = mesh_nodes_of(mesh, element + lane) + point;
    for (int i = 1; i < TILE; i++)
      if (nodes[i] != nodes[0] + i) return false;
  }
  return true;
}

// Lists the tiles or the single points of a plane of four lanes. A load must wait for a store that
// it overlaps, as the ends of neighbors' rows do, so the list goes column by column.
static Move *list_plane(const Mesh *mesh, LocalIndex batch, int lane, int k, bool tiles,
                        Move *move) {
  const int n = mesh->order + 1;
  const LocalIndex element = batch * LANES + lane;
  int next[MAX_POINTS] = {0}; // [row]: the first point that no move has
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (i < next[j]) continue;
      const int point = (k * n + j) * n + i;
      const bool tile = i + TILE <= n && is_tile(mesh, element, point);
      next[j] = i + (tile ? TILE : 1);
      if (tile != tiles) continue;
      *move = (Move){{0}, i, j, k, lane};
      for (int e = 0; e < TILE && element + e < mesh->element_count; e++)
        move->nodes[e] = mesh_nodes_of(mesh, element + e)[point];
      move++;
    }
  return move;
}

Batches *batches_create(Pool *pool, const Mesh *mesh) {
  const int n = mesh->order + 1, planes = mesh->dimension == 3 ? n : 1;
  const ptrdiff_t pitch = lanes_pitch((ptrdiff_t)n * n);
  const size_t most = (size_t)batch_count(mesh) * (LANES / TILE) * mesh->element_size;
  Batches *self = pool_take(pool, 1, sizeof *self);
  Lanes *room = pool_take(pool, BATCH_ARRAYS * pitch * planes, sizeof *room);
  Moves *moves = pool_take(pool, batch_count(mesh), sizeof *moves);
  Move *move = pool_take(pool, most, sizeof *move); // what is not touched is free
  if (!self || !moves || !move) return NULL;
  *self = (Batches){mesh, {room, 0, planes * pitch, n, pitch}, moves};
  for (LocalIndex batch = 0; batch < batch_count(mesh); batch++) {
    for (int tiles = 1; tiles >= 0; tiles--) {
      *(tiles ? &moves[batch].tiles : &moves[batch].points) = move;
      for (int k = 0; k < planes; k++)
        for (int lane = 0; lane < LANES; lane += TILE)
          move = list_plane(mesh, batch, lane, k, tiles, move);
    }
    moves[batch].end = move;
  }
  return self;
}

LaneField batch_scratch(const Batches *batches, int components) {
  LaneField scratch = batches->scratch;
  scratch.components = components;
  return scratch;
}

SPECIALIZED void transpose(Quad tile[TILE]) {
  const Quad a = __builtin_shufflevector(tile[0], tile[1], 0, 4, 2, 6);
  const Quad b = __builtin_shufflevector(tile[0], tile[1], 1, 5, 3, 7);
  const Quad c = __builtin_shufflevector(tile[2], tile[3], 0, 4, 2, 6);
  const Quad d = __builtin_shufflevector(tile[2], tile[3], 1, 5, 3, 7);
  tile[0] = __builtin_shufflevector(a, c, 0, 1, 4, 5);
  tile[1] = __builtin_shufflevector(b, d, 0, 1, 4, 5);
  tile[2] = __builtin_shufflevector(a, c, 2, 3, 6, 7);
  tile[3] = __builtin_shufflevector(b, d, 2, 3, 6, 7);
}

// Which way values go. Without `adds`, the array is only read.
typedef struct {
  bool adds;
  double factor;
} Transfer;

// `lanes` is the first lane's place in the first of four vectors, and `starts` are in the array.
SPECIALIZED void move_tile(Transfer transfer, double *lanes, double *array,
                           const size_t starts[TILE]) {
  Quad tile[TILE];
  for (int i = 0; i < TILE; i++)
    tile[i] = *(const Quad *)(transfer.adds ? lanes + i * LANES : array + starts[i]);
  transpose(tile);
  for (int i = 0; i < TILE; i++)
    if (transfer.adds)
      *(Quad *)(array + starts[i]) += transfer.factor * tile[i];
    else
      *(Quad *)(lanes + i * LANES) = tile[i];
}

// The same for one vector, of which `width` lanes from there are in use.
SPECIALIZED void move_point(Transfer transfer, int width, double *lanes, double *array,
                            const size_t starts[TILE]) {
  Quad point = {0};
  for (int i = 0; i < TILE; i++)
    if (i < width && transfer.adds)
      array[starts[i]] += transfer.factor * lanes[i];
    else if (i < width)
      point[i] = array[starts[i]];
  if (!transfer.adds) *(Quad *)lanes = point;
}

// Makes a list's moves, of tiles or of points, in all components.
SPECIALIZED void move_list(Transfer transfer, bool tiles, int width, const Move *move,
                           const Move *end, LaneField nodal, double *field, size_t node_count) {
  for (; move < end; move++) {
    const size_t starts[TILE] = {move->nodes[0], move->nodes[1], move->nodes[2], move->nodes[3]};
    const int used = width == LANES ? TILE : width - move->lane;
    Lanes *first = nodal.values + move->k * nodal.plane + move->j * nodal.row + move->i;
    double *lanes = (double *)first + move->lane, *array = field;
    for (int c = 0; c < nodal.components;
         c++, lanes += nodal.component * LANES, array += node_count)
      if (tiles)
        move_tile(transfer, lanes, array, starts);
      else
        move_point(transfer, used, lanes, array, starts);
  }
}

SPECIALIZED void move_nodes(Transfer transfer, const Batches *self, LocalIndex batch,
                            LaneField nodal, double *field) {
  const Moves moves = self->moves[batch];
  const size_t count = self->mesh->node_count;
  const int width = batch_width(self->mesh, batch);
  move_list(transfer, true, LANES, moves.tiles, moves.points, nodal, field, count);
  if (width == LANES)
    move_list(transfer, false, LANES, moves.points, moves.end, nodal, field, count);
  else
    move_list(transfer, false, width, moves.points, moves.end, nodal, field, count);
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

VECTOR_KERNEL void batch_gather(const Batches *batches, LocalIndex batch, const double *field,
                                LaneField nodal) {
  move_nodes((Transfer){false, 1}, batches, batch, nodal, (double *)field);
  turn(batches->mesh, batch, false, nodal);
}

VECTOR_KERNEL void batch_scatter_add(const Batches *batches, LocalIndex batch, double factor,
                                     LaneField nodal, double *field) {
  turn(batches->mesh, batch, true, nodal);
  move_nodes((Transfer){true, factor}, batches, batch, nodal, field);
}

SPECIALIZED void move_array(Transfer transfer, const Mesh *mesh, LocalIndex batch, size_t size,
                            Lanes *values, double *array) {
  for (int lane = 0; lane < LANES; lane += TILE) {
    const int width = batch_width(mesh, batch) - lane;
    const size_t first = ((size_t)batch * LANES + lane) * size;
    const size_t starts[TILE] = {first, first + size, first + 2 * size, first + 3 * size};
    size_t i = 0;
    for (; width >= TILE && i + TILE <= size; i += TILE)
      move_tile(transfer, (double *)(values + i) + lane, array + i, starts);
    for (; i < size; i++)
      move_point(transfer, width, (double *)(values + i) + lane, array + i, starts);
  }
}

VECTOR_KERNEL void batch_read(const Mesh *mesh, LocalIndex batch, int size, const double *array,
                              Lanes *values) {
  move_array((Transfer){false, 1}, mesh, batch, size, values, (double *)array);
}

VECTOR_KERNEL void batch_add(const Mesh *mesh, LocalIndex batch, int size, double factor,
                             const Lanes *values, double *array) {
  move_array((Transfer){true, factor}, mesh, batch, size, (Lanes *)values, array);
}
