#include "levels/sharing.h"

#include <string.h>
#include <unistd.h>

#include "run/vote.h"

// Ranks that name other directories cannot share a file either.
static int64_t identify_machine(const ckpt_options *options) {
  char host[256] = "";
  if (options->machine == 0) gethostname(host, sizeof host - 1);
  const char *const texts[] = {host, options->directory, options->archive};
  uint64_t hash = (uint64_t)options->machine;
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    hash = XXH3_64bits_withSeed(texts[i], strlen(texts[i]), hash);
  return (int64_t)(hash >> 1);
}

typedef struct {
  const ckpt_options *options;
  int64_t machine;
  Group group; // the machine's latest, until that is this rank's and can grow no more
  bool is_complete;
} Grouping;

static void join(void *context, int rank, int64_t machine) {
  Grouping *grouping = context;
  Group *group = &grouping->group;
  if (machine != grouping->machine || grouping->is_complete) return;
  const int spacing = group->count == 1 ? rank - group->first : group->spacing;
  if (group->count > 0 && group->count < grouping->options->ranks_per_file &&
      rank == group->first + (int64_t)group->count * spacing)
    *group = (Group){group->first, group->count + 1, spacing};
  else if (rank > grouping->options->rank)
    grouping->is_complete = true;
  else
    *group = ckpt_group_of_one(rank);
}

typedef struct {
  const Disk *disk;
  int64_t before, total;
} Row;

static void add_room(void *context, int rank, int64_t bytes) {
  Row *row = context;
  if (ckpt_group_place(row->disk->group, rank) < 0) return;
  row->total += bytes;
  if (rank < row->disk->rank) row->before += bytes;
}

bool ckpt_share_files(ckpt_handle *handle, Disk *disk) {
  disk->row_bytes = ckpt_layout_room(disk, RECORD_TAPE);
  if (handle->options.ranks_per_file == 1) return true;
  Grouping grouping = {&handle->options, .machine = identify_machine(&handle->options)};
  if (!ckpt_allgather(handle, grouping.machine, join, &grouping)) return false;
  disk->group = grouping.group;
  for (RecordKind kind = RECORD_STATE; kind < RECORD_KINDS; kind++) {
    Row row = {.disk = disk};
    if (!ckpt_allgather(handle, ckpt_layout_room(disk, kind), add_room, &row)) return false;
    disk->offsets[kind] = row.before;
    if (kind == RECORD_TAPE) disk->row_bytes = row.total;
  }
  return true;
}
