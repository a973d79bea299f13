#include "sem/redistribution/redistribute.h"

#include <math.h>
#include <string.h>

#include "base/exchange.h"
#include "base/vector.h"
#include "sem/mesh/halo.h"

// A part, or one of its slices.
typedef struct {
  PartKind kind;
  void *data;
  size_t bytes;
} Array;

// An element's values, on their way to its holder.
typedef struct {
  int holder;
  LocalIndex element;
  double values[];
} Parcel;

static bool is_nodal(PartKind kind) {
  return kind == PART_FIELD || kind == PART_LOAD || kind == PART_WEIGHED;
}

static bool is_numbers(PartKind kind) {
  return kind == PART_NUMBERS || kind == PART_SUMS;
}

// The doubles for each node, face or element.
static size_t width_of(const Mesh *mesh, Array array) {
  if (array.kind == PART_FACES) return mesh->side_size;
  return array.bytes / sizeof(double) /
         (is_nodal(array.kind) ? mesh->node_count : mesh->element_count);
}

static size_t saved_bytes(const Share *share, Array array) {
  if (is_numbers(array.kind)) return share->round.rank == NO_RANK ? 0 : array.bytes;
  const size_t count = is_nodal(array.kind)       ? share->node_count
                       : array.kind == PART_FACES ? share->face_count
                                                  : share->element_count;
  return count * width_of(share->mesh, array) * sizeof(double);
}

static size_t array_count(const StatePart *part) {
  if (part->slices.count == 0) return 1;
  return part->bytes / sizeof(double) / slices_size(part->slices) * part->slices.count;
}

// The arrays are asked for in order, and `start` moves past each.
static Array next_array(const StatePart *part, size_t index, size_t *start) {
  if (part->slices.count == 0) return (Array){part->type.kind, part->data, part->bytes};
  const Slice slice = part->slices.items[index % part->slices.count];
  const Array array = {slice.kind, (double *)part->data + *start, slice.size * sizeof(double)};
  *start += slice.size;
  return array;
}

size_t redistribute_saved_bytes(const Share *share, const StatePart *part) {
  size_t bytes = 0;
  for (size_t i = 0, start = 0; i < array_count(part); i++)
    bytes += saved_bytes(share, next_array(part, i, &start));
  return bytes;
}

// Only the first point of a node takes its load along. The masses of the copies of a weighed field
// add up, and so do its squares.
static void pack_nodes(const Share *share, Array array, LocalIndex element, double *saved,
                       double *values) {
  const size_t size = share->mesh->element_size, components = width_of(share->mesh, array);
  const LocalIndex *nodes = share->element_nodes + element * size;
  for (size_t c = 0; c < components; c++)
    for (size_t i = 0; i < size; i++) {
      double *value = &saved[c * share->node_count + nodes[i]];
      *values++ = array.kind == PART_WEIGHED ? *value * fabs(*value) : *value;
      if (array.kind != PART_FIELD) *value = 0;
    }
}

static void unpack_nodes(const Mesh *mesh, Array array, const Parcel *parcel) {
  const LocalIndex *nodes = mesh_nodes_of(mesh, parcel->element);
  const double *values = parcel->values;
  for (size_t c = 0; c < width_of(mesh, array); c++)
    for (int i = 0; i < mesh->element_size; i++, values++) {
      double *value = (double *)array.data + c * mesh->node_count + nodes[i];
      *value = array.kind == PART_FIELD ? *values : *value + *values;
    }
}

static void pack(const Share *share, Array array, LocalIndex element, double *saved,
                 Parcel *parcel) {
  const SharedElement *about = &share->elements[element];
  const size_t width = width_of(share->mesh, array);
  parcel->holder = about->holder;
  parcel->element = about->element;
  if (is_nodal(array.kind))
    pack_nodes(share, array, element, saved, parcel->values);
  else if (array.kind == PART_FACES)
    vector_copy(about->face_count * width, saved + about->first_face * width, parcel->values);
  else
    vector_copy(width, saved + element * width, parcel->values);
}

static void unpack(const Share *share, Array array, const Parcel *parcel) {
  const size_t width = width_of(share->mesh, array);
  const LocalIndex *faces = share->first_faces + parcel->element;
  double *data = array.data;
  if (is_nodal(array.kind))
    unpack_nodes(share->mesh, array, parcel);
  else if (array.kind == PART_FACES)
    vector_copy((faces[1] - faces[0]) * width, parcel->values, data + faces[0] * width);
  else
    vector_copy(width, parcel->values, data + parcel->element * width);
}

static bool send_elements(const Share *share, Array array, double *saved, Pool *scratch,
                          Error *error) {
  const Mesh *mesh = share->mesh;
  const size_t items = is_nodal(array.kind)       ? mesh->element_size
                       : array.kind == PART_FACES ? 2 * mesh->dimension
                                                  : 1;
  const size_t size = sizeof(Parcel) + items * width_of(mesh, array) * sizeof(double);
  char *packed = saved ? pool_take(scratch, share->element_count, size) : NULL;
  Records parcels = {packed, packed ? share->element_count : 0, size};
  for (size_t i = 0; i < parcels.count; i++)
    pack(share, array, (LocalIndex)i, saved, (Parcel *)(packed + i * size));
  if (!exchange_records(mesh->comm, scratch, &parcels, error)) return false;
  for (size_t i = 0; i < parcels.count; i++)
    unpack(share, array, (const Parcel *)((char *)parcels.items + i * size));
  return true;
}

static void share_out_squares(const Space *space, Array array) {
  const size_t nodes = space->mesh->node_count;
  double *values = array.data;
  halo_combine(space->halo, HALO_SUM, (int)width_of(space->mesh, array), values);
  for (size_t i = 0; i < array.bytes / sizeof *values; i++) {
    const double own = space->mass[i % nodes] * space->inverse_mass[i % nodes];
    values[i] = copysign(sqrt(own * fabs(values[i])), values[i]);
  }
}

static void broadcast_numbers(const Share *share, Array array, const void *saved) {
  if (share->stand_ins[0] == NO_RANK || array.bytes == 0) return;
  if (saved && share->round.rank == 0) memcpy(array.data, saved, array.bytes);
  MPI_Bcast(array.data, (int)array.bytes, MPI_BYTE, share->stand_ins[0], share->mesh->comm);
}

static bool redistribute(const Share *share, const Space *space, Array array, const void *saved,
                         Error *error) {
  if (array.kind == PART_NUMBERS) {
    broadcast_numbers(share, array, saved);
    return true;
  }
  const Round round = share->round;
  const size_t bytes = saved_bytes(share, array);
  if (round.number == 0) vector_zero(array.bytes / sizeof(double), array.data);
  Pool scratch = {0};
  double *aligned = pool_take(&scratch, bytes, 1);
  if (aligned && saved) memcpy(aligned, saved, bytes);
  const bool sent = array.kind == PART_SUMS ? pool_agree(&scratch, share->mesh->comm, error)
                                            : send_elements(share, array, aligned, &scratch, error);
  if (sent && array.kind == PART_SUMS) vector_add(bytes / sizeof(double), 1, aligned, array.data);
  if (sent && array.kind == PART_WEIGHED && round.number + 1 == round.count)
    share_out_squares(space, array);
  pool_free(&scratch);
  return sent;
}

bool redistribute_part(const Share *share, const Space *space, const StatePart *part,
                       const void *saved, Error *error) {
  if (part->type.roles & PART_LOCAL) {
    memset(part->data, 0, part->bytes);
    return true;
  }
  for (size_t i = 0, start = 0, saved_start = 0; i < array_count(part); i++) {
    const Array array = next_array(part, i, &start);
    if (!redistribute(share, space, array, saved ? (const char *)saved + saved_start : NULL, error))
      return false;
    saved_start += saved_bytes(share, array);
  }
  return true;
}
