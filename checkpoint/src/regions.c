#include "regions.h"

#include <stdlib.h>
#include <string.h>

enum { KNOWN_USAGE = CKPT_STEP_READS | CKPT_STEP_WRITES | CKPT_ADJOINT_READS_BEFORE };

// Why the region cannot be added, or NULL.
static const char *objection(const Regions *regions, const ckpt_region *region) {
  if (region->bytes > 0 && !region->data) return "has a size but no data";
  if (region->usage & ~(unsigned)KNOWN_USAGE) return "has an unknown usage flag";
  size_t room = PTRDIFF_MAX / 4; // so that a few snapshots' sizes can be added safely
  for (int i = 0; i < regions->count; i++) {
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

  const size_t bytes = ((size_t)regions->count + 1) * sizeof *region;
  ckpt_region *items = realloc(regions->items, bytes);
  if (!items) return ckpt_fail_memory(failure, (double)bytes, "the list of regions");
  regions->items = items;
  const char *name = strdup(region->name);
  if (!name) return ckpt_fail_memory(failure, (double)strlen(region->name), "a region's name");
  items[regions->count] = *region;
  items[regions->count++].name = name;
  return true;
}

void ckpt_regions_free(Regions *regions) {
  for (int i = 0; i < regions->count; i++) free((char *)regions->items[i].name);
  free(regions->items);
  *regions = (Regions){0};
}

// What no step overwrites is still there when it is needed, and what nothing reads is scratch.
bool ckpt_region_in_set(const ckpt_region *region, RegionSet set) {
  const unsigned readers = CKPT_ADJOINT_READS_BEFORE | (set == SET_SNAPSHOT ? CKPT_STEP_READS : 0);
  return (region->usage & CKPT_STEP_WRITES) && (region->usage & readers);
}

static size_t bytes_in_set(const ckpt_region *region, RegionSet set) {
  return ckpt_region_in_set(region, set) ? region->bytes : 0;
}

size_t ckpt_regions_bytes(const Regions *regions, RegionSet set) {
  size_t bytes = 0;
  for (int i = 0; i < regions->count; i++) bytes += bytes_in_set(&regions->items[i], set);
  return bytes;
}

void ckpt_regions_pack(const Regions *regions, RegionSet set, char *packed) {
  for (int i = 0; i < regions->count; i++) {
    const size_t bytes = bytes_in_set(&regions->items[i], set);
    if (bytes > 0) memcpy(packed, regions->items[i].data, bytes);
    packed += bytes;
  }
}

void ckpt_regions_unpack(const Regions *regions, RegionSet set, const char *packed) {
  for (int i = 0; i < regions->count; i++) {
    const size_t bytes = bytes_in_set(&regions->items[i], set);
    if (bytes > 0) memcpy(regions->items[i].data, packed, bytes);
    packed += bytes;
  }
}
