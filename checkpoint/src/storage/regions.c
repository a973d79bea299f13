#include "storage/regions.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "array.h"

enum {
  ADJOINT_READS = CKPT_ADJOINT_READS_BEFORE | CKPT_ADJOINT_READS_AFTER,
  STANDS_ALONE = CKPT_ADJOINT_STATE | CKPT_FIRST_RUN_WRITES,
  KNOWN_USAGE = CKPT_STEP_READS | CKPT_STEP_WRITES | ADJOINT_READS | STANDS_ALONE,
  HASHED_BYTES = 1 << 19,   // at a time
  ROUNDED_VALUES = 1 << 12, // likewise
};

// Why the region cannot be added, or NULL.
static const char *objection(const Regions *regions, const ckpt_region *region) {
  const unsigned usage = region->usage & ~(unsigned)CKPT_HOLDS_DOUBLES;
  if (usage != region->usage && region->bytes % sizeof(double) != 0)
    return "does not hold a whole number of doubles";
  if (!region->to_host != !region->from_host) return "has only one of its two copy functions";
  if (region->bytes > 0 && !region->data && !region->to_host) return "has a size but no data";
  if (usage & ~(unsigned)KNOWN_USAGE) return "has an unknown usage flag";
  if ((usage & STANDS_ALONE) && (usage & (usage - 1)))
    return "joins a usage flag that must stand alone to another";
  if ((usage & CKPT_STEP_WRITES) && (usage & ADJOINT_READS) == ADJOINT_READS)
    return "cannot show the adjoint its values from both before and after a step";
  size_t room = PTRDIFF_MAX / 8; // so that a few snapshots' sizes can be added safely
  for (int64_t i = 0; i < regions->count; i++) {
    if (strcmp(regions->items[i].name, region->name) == 0) return "was added twice";
    room -= regions->items[i].bytes;
  }
  return region->bytes > room ? "is impossibly large" : NULL;
}

bool ckpt_regions_add(Regions *regions, const ckpt_region *region, Failure *failure) {
  if (!region || !region->name || !region->name[0])
    return ckpt_fail(failure, CKPT_ERROR_ARGUMENT, "a region needs a name");
  const char *reason = objection(regions, region);
  if (reason)
    return ckpt_fail(failure, CKPT_ERROR_ARGUMENT, "region '%s' %s", region->name, reason);

  ckpt_region *items = ckpt_array_reserve(regions->items, &regions->capacity, regions->count + 1,
                                          sizeof *region, failure);
  if (!items) return false;
  regions->items = items;
  const char *name = strdup(region->name);
  if (!name) return ckpt_fail_memory(failure, (double)strlen(region->name), "a region's name");
  items[regions->count] = *region;
  items[regions->count++].name = name;
  return true;
}

void ckpt_regions_free(Regions *regions) {
  for (int64_t i = 0; i < regions->count; i++) free((char *)regions->items[i].name);
  free(regions->items);
  *regions = (Regions){0};
}

// What no step overwrites is still there when it is needed, and what nothing reads is scratch. What
// the adjoint reads after a step, that step makes again.
bool ckpt_region_in_set(const ckpt_region *region, RegionSet set) {
  static const struct {
    unsigned writer, readers;
  } sets[] = {
      [SET_SNAPSHOT] = {CKPT_STEP_WRITES, CKPT_STEP_READS | CKPT_ADJOINT_READS_BEFORE},
      [SET_FIRST_RUN] = {CKPT_FIRST_RUN_WRITES, CKPT_FIRST_RUN_WRITES},
      [SET_TAPE_BEFORE] = {CKPT_STEP_WRITES, CKPT_ADJOINT_READS_BEFORE},
      [SET_TAPE_AFTER] = {CKPT_STEP_WRITES, CKPT_ADJOINT_READS_AFTER},
      [SET_ADJOINT] = {CKPT_ADJOINT_STATE, CKPT_ADJOINT_STATE},
  };
  return (region->usage & sets[set].writer) && (region->usage & sets[set].readers);
}

static bool is_rounded(const Regions *regions, const ckpt_region *region, RegionSet set) {
  return regions->rounds && (region->usage & CKPT_HOLDS_DOUBLES) &&
         (set == SET_TAPE_BEFORE || set == SET_TAPE_AFTER) && ckpt_region_in_set(region, set);
}

size_t ckpt_regions_packed_bytes(const Regions *regions, const ckpt_region *region, RegionSet set) {
  if (is_rounded(regions, region, set)) return region->bytes / sizeof(double) * sizeof(float);
  return ckpt_region_in_set(region, set) ? region->bytes : 0;
}

int64_t ckpt_regions_bytes(const Regions *regions, RegionSet set) {
  size_t bytes = 0;
  for (int64_t i = 0; i < regions->count; i++)
    bytes += ckpt_regions_packed_bytes(regions, &regions->items[i], set);
  return (int64_t)bytes;
}

int64_t ckpt_regions_tape_bytes(const Regions *regions, ckpt_precision precision) {
  Regions view = *regions;
  view.rounds = precision == CKPT_SINGLE;
  return ckpt_regions_bytes(&view, SET_TAPE_BEFORE) + ckpt_regions_bytes(&view, SET_TAPE_AFTER);
}

bool ckpt_regions_have(const Regions *regions, RegionSet set) {
  for (int64_t i = 0; i < regions->count; i++)
    if (ckpt_region_in_set(&regions->items[i], set)) return true;
  return false;
}

bool ckpt_regions_can_fail(const Regions *regions) {
  for (int64_t i = 0; i < regions->count; i++)
    if (regions->items[i].to_host) return true;
  return false;
}

static bool check_copy(const ckpt_region *region, int result, const char *way, Failure *failure) {
  return result == 0 || ckpt_fail(failure, CKPT_ERROR_CALLBACK,
                                  "copying region '%s' %s the host failed (with the result %d)",
                                  region->name, way, result);
}

static bool to_host(const ckpt_region *region, size_t offset, size_t bytes, char *host,
                    Failure *failure) {
  if (region->to_host)
    return check_copy(region, region->to_host(region->data, offset, bytes, host), "to", failure);
  memcpy(host, (const char *)region->data + offset, bytes);
  return true;
}

static bool from_host(const ckpt_region *region, size_t offset, size_t bytes, const char *host,
                      Failure *failure) {
  if (region->from_host)
    return check_copy(region, region->from_host(region->data, offset, bytes, host), "from",
                      failure);
  memcpy((char *)region->data + offset, host, bytes);
  return true;
}

// Rounding goes through these, since packed floats are unaligned and a region may be on a device.
typedef struct {
  double doubles[ROUNDED_VALUES];
  float floats[ROUNDED_VALUES];
  size_t first, count; // of the region's values
} Batch;

static bool next_batch(const ckpt_region *region, Batch *batch) {
  batch->first += batch->count;
  const size_t left = region->bytes / sizeof(double) - batch->first;
  batch->count = left < ROUNDED_VALUES ? left : ROUNDED_VALUES;
  return left > 0;
}

static bool narrow(const ckpt_region *region, Batch *batch, Failure *failure) {
  if (!to_host(region, batch->first * sizeof(double), batch->count * sizeof(double),
               (char *)batch->doubles, failure))
    return false;
  for (size_t i = 0; i < batch->count; i++) batch->floats[i] = (float)batch->doubles[i];
  return true;
}

static bool widen(const ckpt_region *region, Batch *batch, Failure *failure) {
  for (size_t i = 0; i < batch->count; i++) batch->doubles[i] = batch->floats[i];
  return from_host(region, batch->first * sizeof(double), batch->count * sizeof(double),
                   (char *)batch->doubles, failure);
}

static bool pack_rounded(const ckpt_region *region, char *packed, Failure *failure) {
  for (Batch batch = {0}; next_batch(region, &batch);) {
    if (!narrow(region, &batch, failure)) return false;
    memcpy(packed + batch.first * sizeof(float), batch.floats, batch.count * sizeof(float));
  }
  return true;
}

static bool unpack_rounded(const ckpt_region *region, const char *packed, Failure *failure) {
  for (Batch batch = {0}; next_batch(region, &batch);) {
    memcpy(batch.floats, packed + batch.first * sizeof(float), batch.count * sizeof(float));
    if (!widen(region, &batch, failure)) return false;
  }
  return true;
}

bool ckpt_regions_round(const Regions *regions, Failure *failure) {
  for (int64_t i = 0; i < regions->count; i++) {
    const ckpt_region *region = &regions->items[i];
    if (!is_rounded(regions, region, SET_TAPE_BEFORE) &&
        !is_rounded(regions, region, SET_TAPE_AFTER))
      continue;
    for (Batch batch = {0}; next_batch(region, &batch);)
      if (!narrow(region, &batch, failure) || !widen(region, &batch, failure)) return false;
  }
  return true;
}

bool ckpt_regions_pack_start(const Regions *regions, RegionSet set, char *packed, size_t limit,
                             Failure *failure) {
  for (int64_t i = 0; i < regions->count; i++) {
    const ckpt_region *region = &regions->items[i];
    const size_t whole = ckpt_regions_packed_bytes(regions, region, set);
    const size_t bytes = whole < limit ? whole : limit;
    if (bytes > 0 &&
        !(is_rounded(regions, region, set) ? pack_rounded(region, packed, failure)
                                           : to_host(region, 0, bytes, packed, failure)))
      return false;
    packed += bytes;
    limit -= bytes;
  }
  return true;
}

bool ckpt_regions_pack(const Regions *regions, RegionSet set, char *packed, Failure *failure) {
  return ckpt_regions_pack_start(regions, set, packed, SIZE_MAX, failure);
}

bool ckpt_regions_unpack(const Regions *regions, RegionSet set, const char *packed,
                         Failure *failure) {
  for (int64_t i = 0; i < regions->count; i++) {
    const ckpt_region *region = &regions->items[i];
    const size_t bytes = ckpt_regions_packed_bytes(regions, region, set);
    if (bytes > 0 &&
        !(is_rounded(regions, region, set) ? unpack_rounded(region, packed, failure)
                                           : from_host(region, 0, bytes, packed, failure)))
      return false;
    packed += bytes;
  }
  return true;
}

// Piece by piece, so that the hash is the same wherever the region lives.
static bool hash_region(const ckpt_region *region, uint64_t *hash, Failure *failure) {
  char *host = region->to_host ? malloc(HASHED_BYTES) : NULL;
  if (region->to_host && !host) return ckpt_fail_memory(failure, HASHED_BYTES, "the replay check");
  bool copied = true;
  for (size_t offset = 0; copied && offset < region->bytes; offset += HASHED_BYTES) {
    const size_t left = region->bytes - offset, bytes = left < HASHED_BYTES ? left : HASHED_BYTES;
    copied = !host || to_host(region, offset, bytes, host, failure);
    if (copied)
      *hash = XXH3_64bits_withSeed(host ? host : (char *)region->data + offset, bytes, *hash);
  }
  free(host);
  return copied;
}

bool ckpt_regions_hash(const Regions *regions, RegionSet set, uint64_t *hash, Failure *failure) {
  *hash = 0;
  for (int64_t i = 0; i < regions->count; i++)
    if (ckpt_regions_packed_bytes(regions, &regions->items[i], set) > 0 &&
        !hash_region(&regions->items[i], hash, failure))
      return false;
  return true;
}
