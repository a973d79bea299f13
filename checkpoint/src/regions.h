// The application's regions, and the subsets of them that are saved. Only this file touches the
// application's data. A packed set is its regions' bytes, in the order they were added.
#ifndef CKPT_REGIONS_H
#define CKPT_REGIONS_H

#include "failure.h"

typedef enum {
  SET_SNAPSHOT, // restarts the forward run
  SET_TAPE,     // feeds one adjoint step
} RegionSet;

// A zeroed Regions is empty.
typedef struct {
  ckpt_region *items; // with names of our own
  int count;
} Regions;

bool ckpt_regions_add(Regions *regions, const ckpt_region *region, Failure *failure);
void ckpt_regions_free(Regions *regions);

bool ckpt_region_in_set(const ckpt_region *region, RegionSet set);
size_t ckpt_regions_bytes(const Regions *regions, RegionSet set);

void ckpt_regions_pack(const Regions *regions, RegionSet set, char *packed);
void ckpt_regions_unpack(const Regions *regions, RegionSet set, const char *packed);

#endif
