#include "storage/regions.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "array.h"

enum {
  ADJOINT_READS = CKPT_ADJOINT_READS_BEFORE | CKPT_ADJOINT_READS_AFTER,
  STANDS_ALONE = CKPT_ADJOINT_STATE | CKPT_FIRST_RUN_WRITES,
  KNOWN_USAGE = CKPT_STEP_READS | CKPT_STEP_WRITES | ADJOINT_READS | STANDS_ALONE,
  HASHED_BYTES = 1 << 19, // at a time
};

// Why the region cannot be added, or NULL.
static const char *objection(const Regions *regions, const ckpt_region *region) {
  const unsigned usage = region->usage;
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

static size_t bytes_in_set(const ckpt_region *region, RegionSet set) {
  return ckpt_region_in_set(region, set) ? region->bytes : 0;
}

int64_t ckpt_regions_bytes(const Regions *regions, RegionSet set) {
  size_t bytes = 0;
  for (int64_t i = 0; i < regions->count; i++) bytes += bytes_in_set(&regions->items[i], set);
  return (int64_t)bytes;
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

static bool from_host(const ckpt_region *region, const char *host, Failure *failure) {
  if (region->from_host)
    return check_copy(region, region->from_host(region->data, 0, region->bytes, host), "from",
                      failure);
  memcpy(region->data, host, region->bytes);
  return true;
}

bool ckpt_regions_pack_start(const Regions *regions, RegionSet set, char *packed, size_t limit,
                             Failure *failure) {
  for (int64_t i = 0; i < regions->count; i++) {
    const size_t whole = bytes_in_set(&regions->items[i], set);
    const size_t bytes = whole < limit ? whole : limit;
    if (bytes > 0 && !to_host(&regions->items[i], 0, bytes, packed, failure)) return false;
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
    const size_t bytes = bytes_in_set(&regions->items[i], set);
    if (bytes > 0 && !from_host(&regions->items[i], packed, failure)) return false;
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
    if (bytes_in_set(&regions->items[i], set) > 0 &&
        !hash_region(&regions->items[i], hash, failure))
      return false;
  return true;
}
