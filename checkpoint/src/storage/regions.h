// The regions of memory that the application has registered, and the sets of them that are saved
// together. Only this file touches the application's data. A packed set is its regions' bytes, in
// the order that they were added. In the sets of a tape entry, doubles may be packed as floats.
#ifndef CKPT_REGIONS_H
#define CKPT_REGIONS_H

#include "failure.h"

typedef enum {
  SET_SNAPSHOT,    // restarts the forward run
  SET_FIRST_RUN,   // a resume needs it as well
  SET_TAPE_BEFORE, // these two feed one adjoint step
  SET_TAPE_AFTER,
  SET_ADJOINT, // restarts the reverse sweep
} RegionSet;

// A zeroed Regions is empty.
typedef struct {
  ckpt_region *items; // with names of our own
  int64_t count, capacity;
  bool rounds; // the tape is in single precision
} Regions;

// Checks a region, and adds a copy of its description.
bool ckpt_regions_add(Regions *regions, const ckpt_region *region, Failure *failure);

// Frees the list, and leaves the application's data alone.
void ckpt_regions_free(Regions *regions);

// Tells whether a region belongs to a set.
bool ckpt_region_in_set(const ckpt_region *region, RegionSet set);

// These two return the size of a region in a packed set, and of the whole set.
size_t ckpt_regions_packed_bytes(const Regions *regions, const ckpt_region *region, RegionSet set);
int64_t ckpt_regions_bytes(const Regions *regions, RegionSet set);

// Returns the size of a tape entry, in either precision.
int64_t ckpt_regions_tape_bytes(const Regions *regions, ckpt_precision precision);

// Tells whether the set has a region, if only an empty one.
bool ckpt_regions_have(const Regions *regions, RegionSet set);

// Tells whether a region has copy functions of its own. The functions below fail only through
// those.
bool ckpt_regions_can_fail(const Regions *regions);

// These two copy a set from the application's memory to `packed`, and back.
bool ckpt_regions_pack(const Regions *regions, RegionSet set, char *packed, Failure *failure);
bool ckpt_regions_unpack(const Regions *regions, RegionSet set, const char *packed,
                         Failure *failure);

// Packs no more than `limit` bytes of a set that is not the tape's.
bool ckpt_regions_pack_start(const Regions *regions, RegionSet set, char *packed, size_t limit,
                             Failure *failure);

// Changes the application's memory as packing and unpacking a tape entry would.
bool ckpt_regions_round(const Regions *regions, Failure *failure);

// Hashes a set's present bytes.
bool ckpt_regions_hash(const Regions *regions, RegionSet set, uint64_t *hash, Failure *failure);

#endif
