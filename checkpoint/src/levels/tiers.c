#include "levels/tiers.h"

#include <string.h>

#include "run/vote.h"

static const char *path_of(const ckpt_handle *handle, Tier tier) {
  return tier == TIER_DISK ? handle->options.directory : handle->options.archive;
}

static uint64_t name_tag(const ckpt_handle *handle) {
  return XXH3_64bits(handle->options.name, strlen(handle->options.name));
}

bool ckpt_tiers_open(ckpt_handle *handle, bool named, Disk *disk) {
  const ckpt_options *options = &handle->options;
  *disk = (Disk){.last_tier = ckpt_has_archive(options) ? TIER_ARCHIVE : TIER_DISK,
                 .tag = named ? name_tag(handle) : handle->unnamed_tag,
                 .run = handle->run_identity,
                 .rank = options->rank,
                 .ranks = options->ranks,
                 .notes = {named ? options->fingerprint : "", named ? options->arithmetic : ""},
                 .compresses = options->compression == CKPT_LOSSLESS,
                 .group = ckpt_group_of_one(options->rank)};
  for (Tier tier = TIER_DISK; tier <= disk->last_tier; tier++) {
    Directory *known = &handle->tiers[tier];
    disk->tiers[tier] = ckpt_directory_survey(path_of(handle, tier));
    if (!known->path || disk->tiers[tier].existing_length < known->existing_length)
      *known = disk->tiers[tier];
  }
  // The vote keeps each rank from making a directory until all have seen whether it is there.
  if (!ckpt_vote(handle, NULL)) return false;
  for (Tier tier = TIER_DISK; tier <= disk->last_tier; tier++)
    if (!ckpt_directory_make(&disk->tiers[tier], &handle->failure)) return false;
  // Moving a file onto itself would remove it.
  if (disk->last_tier == TIER_ARCHIVE &&
      ckpt_directory_is_same(&disk->tiers[TIER_DISK], &disk->tiers[TIER_ARCHIVE]))
    disk->last_tier = TIER_DISK;
  disk->moves_files = disk->last_tier == TIER_ARCHIVE;
  return ckpt_vote(handle, NULL);
}

// Collective.
static bool clear(ckpt_handle *handle, Selection selection) {
  for (Tier tier = TIER_DISK; handle->options.name[0] && tier < TIERS; tier++) {
    const Directory directory = {.path = path_of(handle, tier)};
    if (directory.path[0] &&
        !ckpt_files_remove(&directory, name_tag(handle), selection, &handle->failure))
      return false;
  }
  return ckpt_vote(handle, NULL);
}

// Ranks share the work. What is left then lies on a node's own disk, from when it had other ranks.
bool ckpt_tiers_clear(ckpt_handle *handle, const Key *keys, int64_t key_count) {
  const ckpt_options *options = &handle->options;
  return clear(handle, (Selection){options->rank, options->ranks, keys, key_count}) &&
         clear(handle, (Selection){0, 1, keys, key_count});
}

void ckpt_tiers_close(const ckpt_handle *handle) {
  // Either may lie inside the other.
  const Tier order[] = {TIER_ARCHIVE, TIER_DISK, TIER_ARCHIVE};
  for (size_t i = 0; i < sizeof order / sizeof *order; i++)
    if (handle->tiers[order[i]].path) ckpt_directory_unmake(&handle->tiers[order[i]]);
}
