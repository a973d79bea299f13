#include "sem/mesh/input/node_numbering.h"

NodeNumbering node_numbering_create(Pool *pool, size_t most) {
  NodeNumbering self = {.ids = pool_take(pool, most, sizeof(GlobalIndex)), .table_bits = 1};
  while ((size_t)1 << self.table_bits < most + most / 2) self.table_bits++;
  self.table = pool_take(pool, (size_t)1 << self.table_bits, sizeof *self.table);
  return self;
}

// The first slot to try is the top of a product with 2^64 over the golden ratio (Fibonacci
// hashing).
LocalIndex node_numbering_touch(NodeNumbering *self, GlobalIndex id) {
  const size_t mask = ((size_t)1 << self->table_bits) - 1;
  size_t slot = (uint64_t)id * UINT64_C(0x9E3779B97F4A7C15) >> (64 - self->table_bits);
  for (; self->table[slot]; slot = (slot + 1) & mask)
    if (self->ids[self->table[slot] - 1] == id) return self->table[slot] - 1;
  self->ids[self->count] = id;
  self->table[slot] = ++self->count;
  return self->count - 1;
}
