#include "schedule/placement.h"

// In the order of ckpt_schedule.
#define PLACEMENTS(ENTRY) ENTRY(ckpt_placement_mixed) ENTRY(ckpt_placement_revolve)
#define DECLARE(name) extern const Placement name;
#define ADDRESS(name) &(name),
PLACEMENTS(DECLARE)
static const Placement *const TABLE[] = {PLACEMENTS(ADDRESS)};

const Placement *ckpt_placement(ckpt_schedule schedule) {
  return (unsigned)schedule < sizeof TABLE / sizeof(Placement *) ? TABLE[schedule] : NULL;
}

const char *ckpt_schedule_name(ckpt_schedule schedule) {
  const Placement *placement = ckpt_placement(schedule);
  return placement ? placement->name : NULL;
}
