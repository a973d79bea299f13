// The memory in which a schedule works, as a stack with snapshots below and tape entries above
// them. The budget sizes it, and the schedules ask what fits.
#ifndef CKPT_ROOM_H
#define CKPT_ROOM_H

#include <stdbool.h>
#include <stdint.h>

// The sizes are those of the largest rank, so that all ranks follow one schedule. All are positive.
typedef struct {
  int64_t bytes, snapshot_bytes, tape_bytes;
  bool reruns; // a step must have been taken, not only reached, before it is reversed
} Room;

// Returns how many snapshots fit.
static inline int64_t ckpt_room_snapshots(const Room *room) {
  return room->bytes / room->snapshot_bytes;
}

// Returns how many steps one pass reverses above `level` snapshots. The last of them needs no tape
// entry.
static inline int64_t ckpt_room_pass(const Room *room, int64_t level) {
  return (room->bytes - level * room->snapshot_bytes) / room->tape_bytes + 1;
}

#endif
