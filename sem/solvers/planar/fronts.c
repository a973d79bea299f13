#include "sem/solvers/planar/fronts.h"

#include <stdlib.h>

#include "base/exchange.h"
#include "base/parallel.h"

// An unknown on a front's border.
typedef struct {
  int destination; // if it is sent to another rank
  int seen;        // of its occurrences, those below this front
  Unknown unknown;
} Entry;

// An entry of a child, and where to note its row in the parent.
typedef struct {
  Entry entry;
  int *place;
} Arrival;

typedef struct {
  Fronts *tree;
  Pool *pool, scratch;
  Entry **borders; // [front]
  int *stack;      // the fronts that have no parent yet
  int height;
} Builder;

static int by_name(const void *first, const void *second) {
  const Unknown *a = &((const Arrival *)first)->entry.unknown;
  const Unknown *b = &((const Arrival *)second)->entry.unknown;
  return a->id != b->id ? (a->id > b->id) - (a->id < b->id) : a->part - b->part;
}

static bool push(Builder *builder, Front front, Entry *border) {
  Fronts *tree = builder->tree;
  front.parent = -1;
  front.places = pool_take(builder->pool, front.shape.border, sizeof(int));
  if (!front.places) return false;
  builder->borders[tree->count] = border;
  builder->stack[builder->height++] = tree->count;
  tree->fronts[tree->count++] = front;
  return true;
}

// Sums the arrivals of each unknown, which is a pivot once all its occurrences are seen.
static PanelShape sort_out(Arrival *arrivals, int count, Entry *border) {
  qsort(arrivals, count, sizeof *arrivals, by_name);
  PanelShape shape = {0};
  for (int start = 0, end = 0; start < count; start = end) {
    Entry sum = {.unknown = arrivals[start].entry.unknown};
    while (end < count && by_name(&arrivals[start], &arrivals[end]) == 0)
      sum.seen += arrivals[end++].entry.seen;
    const bool pivot = sum.seen == sum.unknown.occurrences;
    if (!pivot) border[shape.border++] = sum;
    const int place = pivot ? shape.pivots++ : -shape.border;
    for (int i = start; i < end; i++) *arrivals[i].place = place;
  }
  for (int i = 0; i < count; i++)
    if (*arrivals[i].place < 0) *arrivals[i].place = shape.pivots - 1 - *arrivals[i].place;
  return shape;
}

// Gives the fronts on top of the stack a parent.
static bool merge(Builder *builder, int child_count) {
  Front *fronts = builder->tree->fronts, parent = {FRONT_MERGED, .child_count = child_count};
  const int *children = builder->stack + (builder->height -= child_count);
  int count = 0;
  for (int i = 0; i < child_count; i++) count += fronts[children[i]].shape.border;
  Pool pool = {0};
  Arrival *arrivals = pool_take(&pool, count, sizeof *arrivals), *next = arrivals;
  Entry *border = pool_take(&builder->scratch, count, sizeof *border);
  if (!arrivals) builder->scratch.refused_bytes = pool.refused_bytes;
  for (int i = 0; arrivals && i < child_count; i++) {
    Front *child = &fronts[parent.children[i] = children[i]];
    child->parent = builder->tree->count;
    for (int j = 0; j < child->shape.border; j++)
      *next++ = (Arrival){builder->borders[children[i]][j], &child->places[j]};
  }
  if (arrivals && border) parent.shape = sort_out(arrivals, count, border);
  pool_free(&pool);
  return builder->scratch.refused_bytes == 0 && push(builder, parent, border);
}

// These two stop where memory runs out, which the pools remember.
static void merge_elements(Builder *builder, const Dissection *dissection, ElementUnknowns given) {
  Unknown *unknowns = pool_take(&builder->scratch, given.most, sizeof *unknowns);
  Entry *border = pool_take(&builder->scratch, given.most, sizeof *border);
  for (LocalIndex i = 0; unknowns && border && i < dissection->mesh->element_count; i++) {
    const LocalIndex element = dissection->elements[i];
    const int count = given.list(given.context, element, unknowns);
    for (int j = 0; j < count; j++) border[j] = (Entry){.seen = 1, .unknown = unknowns[j]};
    builder->tree->of_element[element] = builder->tree->count;
    if (!push(builder, (Front){FRONT_ELEMENT, element, .shape = {0, count}}, border) ||
        !merge(builder, 1))
      return;
    for (int j = 0; j < dissection->merges[i]; j++)
      if (!merge(builder, 2)) return;
  }
}

static bool agree(const Builder *builder, Error *error) {
  return error_agree(builder->tree->mesh->comm,
                     pool_check(builder->pool, error) && pool_check(&builder->scratch, error),
                     error);
}

// Merges the halves of the range of ranks that holds this one after so many bisections. They are
// those by which METIS numbers the parts of a mesh.
static bool merge_ranks(Builder *builder, int depth, Error *error) {
  Fronts *tree = builder->tree;
  const int rank = parallel_rank(tree->mesh->comm);
  int low = 0, high = parallel_size(tree->mesh->comm);
  for (int i = 0; i < depth; i++) *(rank < (low + high) / 2 ? &high : &low) = (low + high) / 2;
  const int middle = (low + high) / 2;
  Records border = {builder->borders[tree->count - 1], 0, sizeof(Entry)};
  if (middle > low && rank == middle) {
    tree->parent_rank = low;
    border.count = tree->fronts[tree->count - 1].shape.border;
    for (size_t i = 0; i < border.count; i++) ((Entry *)border.items)[i].destination = low;
  }
  if (!exchange_records(tree->mesh->comm, &builder->scratch, &border, error)) return false;
  const Front remote = {FRONT_REMOTE, middle, .shape = {0, (int)border.count}};
  if (middle > low && rank == low && push(builder, remote, border.items)) merge(builder, 2);
  return agree(builder, error);
}

static void lay_out(Fronts *tree) {
  size_t top = 0;
  for (Front *front = tree->fronts; front < tree->fronts + tree->count; front++) {
    front->first_slot = (int)tree->slot_count;
    tree->slot_count += panel_padded(front->shape.pivots);
    front->panel = tree->factor_size;
    tree->factor_size += panel_size(front->shape);
    front->update = front->child_count ? tree->fronts[front->children[0]].update : top;
    top = front->update + (size_t)front->shape.border * front->shape.border;
    if (top > tree->stack_size) tree->stack_size = top;
    if (panel_rows(front->shape) > tree->most_rows) tree->most_rows = panel_rows(front->shape);
  }
}

// A solve reads the lists of all fronts but the elements', so those lie together and in its order.
static void allot_slots(Fronts *tree, Pool *pool) {
  for (int of_elements = 0; of_elements < 2; of_elements++) {
    size_t count = 0;
    for (const Front *front = tree->fronts; front < tree->fronts + tree->count; front++)
      if ((front->kind == FRONT_ELEMENT) == of_elements) count += front->shape.border;
    int *slots = pool_take(pool, count, sizeof *slots);
    for (Front *front = tree->fronts; slots && front < tree->fronts + tree->count; front++) {
      if ((front->kind == FRONT_ELEMENT) != of_elements) continue;
      front->slots = slots;
      slots += front->shape.border;
    }
  }
}

// What other ranks eliminate has the last slots.
static void find_slots(Fronts *tree) {
  Front *last = &tree->fronts[tree->count - 1];
  for (int i = 0; i < last->shape.border; i++) last->slots[i] = (int)tree->slot_count++;
  for (Front *front = last; front-- > tree->fronts;) {
    const Front *parent = &tree->fronts[front->parent];
    for (int i = 0; i < front->shape.border; i++) {
      const int place = front->places[i], beyond = place - parent->shape.pivots;
      front->slots[i] = beyond < 0 ? parent->first_slot + place : parent->slots[beyond];
    }
  }
}

bool fronts_init(Fronts *self, Pool *pool, const Dissection *dissection, ElementUnknowns unknowns,
                 Error *error) {
  const Mesh *mesh = dissection->mesh;
  int depth = 0;
  while (1 << depth < parallel_size(mesh->comm)) depth++;
  const size_t most = 3 * (size_t)mesh->element_count + 2 * (size_t)depth;
  *self = (Fronts){.mesh = mesh,
                   .fronts = pool_take(pool, most, sizeof(Front)),
                   .of_element = pool_take(pool, mesh->element_count, sizeof(int)),
                   .parent_rank = -1};
  Builder builder = {.tree = self, .pool = pool};
  builder.borders = pool_take(&builder.scratch, most, sizeof(Entry *));
  builder.stack = pool_take(&builder.scratch, most, sizeof(int));
  const bool has_room = self->fronts && self->of_element && builder.borders && builder.stack;
  if (has_room) merge_elements(&builder, dissection, unknowns);
  bool built = agree(&builder, error) && has_room;
  while (built && depth-- > 0) built = merge_ranks(&builder, depth, error);
  pool_free(&builder.scratch);
  if (!built) return false;
  lay_out(self);
  allot_slots(self, pool);
  if (!pool_agree(pool, mesh->comm, error)) return false;
  find_slots(self);
  return true;
}
