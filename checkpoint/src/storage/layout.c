#include "storage/layout.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/codec.h"

// No two ranks write in one page. The index has two words for each: an offset, and a size.
enum { ALIGNMENT = 4096, INDEX_ENTRY_BYTES = 2 * RECORD_WORD_BYTES };

static int64_t align(int64_t bytes) {
  return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

Notes ckpt_layout_notes(const Disk *disk, RecordKind kind) {
  return kind == RECORD_TAPE ? (Notes){"", ""} : disk->notes;
}

int64_t ckpt_layout_plain_bytes(const Disk *disk, RecordKind kind) {
  const Contents contents = disk->contents[kind];
  return (int64_t)(ckpt_record_preamble_bytes(contents, ckpt_layout_notes(disk, kind)) +
                   contents.payload_bytes + RECORD_WORD_BYTES);
}

int64_t ckpt_layout_room(const Disk *disk, RecordKind kind) {
  const size_t payload = disk->contents[kind].payload_bytes;
  const size_t growth =
      disk->compresses && kind != RECORD_TAPE ? ckpt_codec_bound(payload) - payload : 0;
  const int64_t bytes = ckpt_layout_plain_bytes(disk, kind) + (int64_t)growth;
  return disk->group.count > 1 ? align(bytes) : bytes;
}

static bool is_tape(const Site *site) {
  return site->name.key.kind == RECORD_TAPE;
}

static bool has_index(const Site *site) {
  return site->name.ranks.count > 1 && !is_tape(site);
}

bool ckpt_layout_ends_file(const Site *site) {
  return site->name.ranks.count == 1 && !is_tape(site);
}

Site ckpt_layout_site(const Disk *disk, Tier tier, FileName name, int rank) {
  return (Site){tier, name, ckpt_file_path(&disk->tiers[tier], name), rank, .step = name.key.step};
}

static Site site_in(const Disk *disk, Tier tier, Key key, Group group, int rank) {
  return ckpt_layout_site(disk, tier, (FileName){disk->tag, key, group, false}, rank);
}

Site ckpt_layout_target(const Disk *disk, Tier tier, Key key, int64_t step) {
  const FileName name = {disk->tag, key, disk->group,
                         disk->group.count == 1 && key.kind != RECORD_TAPE};
  Site site = ckpt_layout_site(disk, tier, name, disk->rank);
  site.step = step;
  return site;
}

typedef struct {
  const Disk *disk;
  Site *site;
} Search;

static bool look_at(void *context, const Directory *directory, FileName name) {
  (void)directory;
  const Search *search = context;
  Site *site = search->site;
  const bool has_it = !name.temporary && ckpt_keys_are_same(name.key, site->name.key) &&
                      ckpt_group_place(name.ranks, site->rank) >= 0;
  if (has_it) *site = ckpt_layout_site(search->disk, site->tier, name, site->rank);
  return !has_it;
}

Site ckpt_layout_source(const Disk *disk, Tier tier, Key key, int64_t step, int rank) {
  Site site =
      site_in(disk, tier, key, rank == disk->rank ? disk->group : ckpt_group_of_one(rank), rank);
  if (disk->inherits && !is_tape(&site) && access(site.path.text, F_OK) != 0)
    ckpt_files_visit(&disk->tiers[tier], disk->tag, look_at, &(Search){disk, &site}, &(Failure){0});
  site.step = step;
  return site;
}

static int64_t own_offset(const Disk *disk, const Site *site) {
  const Key key = site->name.key;
  const int64_t index_bytes = has_index(site) ? align(disk->group.count * INDEX_ENTRY_BYTES) : 0;
  return index_bytes + (site->step - key.step) * disk->row_bytes + disk->offsets[key.kind];
}

static off_t place_in_index(const Site *site) {
  return ckpt_group_place(site->name.ranks, site->rank) * INDEX_ENTRY_BYTES;
}

static bool open_at(Site *site, Stream *stream, int flags) {
  stream->path = site->path.text;
  return ckpt_stream_open(stream, flags);
}

bool ckpt_layout_create(const Disk *disk, Site *target, Stream *stream) {
  target->offset = own_offset(disk, target);
  if (!open_at(target, stream, O_WRONLY | O_CREAT | (target->name.temporary ? O_EXCL : 0)))
    return false;
  return target->offset == 0 || ckpt_stream_seek(stream, target->offset) ||
         ckpt_layout_commit(disk, target, stream, false);
}

static bool enter_in_index(const Site *target, Stream *stream) {
  unsigned char entry[INDEX_ENTRY_BYTES];
  ckpt_record_put_word(entry, (uint64_t)target->offset);
  ckpt_record_put_word(entry + RECORD_WORD_BYTES, (uint64_t)stream->bytes);
  if (pwrite(stream->descriptor, entry, sizeof entry, place_in_index(target)) != sizeof entry)
    return ckpt_fail_system(stream->failure, "write", stream->path);
  return ckpt_stream_sync(stream);
}

// The tape is a cache, and is not synced.
bool ckpt_layout_commit(const Disk *disk, const Site *target, Stream *stream, bool whole) {
  const Directory *directory = &disk->tiers[target->tier];
  whole = whole && ckpt_stream_seal(stream, !is_tape(target)) &&
          (!has_index(target) || enter_in_index(target, stream));
  ckpt_stream_close(stream);
  if (target->name.temporary) {
    FileName name = target->name;
    name.temporary = false;
    if (whole && rename(stream->path, ckpt_file_path(directory, name).text) != 0)
      whole = ckpt_fail_system(stream->failure, "rename", stream->path);
    if (!whole) unlink(stream->path);
  }
  if (whole && !is_tape(target)) ckpt_directory_sync(directory);
  return whole;
}

static bool look_up(Site *source, Stream *stream) {
  unsigned char entry[INDEX_ENTRY_BYTES] = {0};
  if (pread(stream->descriptor, entry, sizeof entry, place_in_index(source)) < 0)
    return ckpt_fail_system(stream->failure, "read", stream->path);
  source->offset = (int64_t)ckpt_record_get_word(entry);
  source->bytes = (int64_t)ckpt_record_get_word(entry + RECORD_WORD_BYTES);
  if (source->offset > 0 && source->bytes > 0) return true;
  return ckpt_fail(stream->failure, CKPT_ERROR_IO,
                   "checkpoint '%.800s' lacks the record of rank %d", stream->path, source->rank);
}

static bool measure(const Disk *disk, Site *source, Stream *stream) {
  if (has_index(source)) return look_up(source, stream);
  struct stat status;
  if (fstat(stream->descriptor, &status) != 0)
    return ckpt_fail_system(stream->failure, "measure", stream->path);
  source->offset = is_tape(source) ? own_offset(disk, source) : 0;
  source->bytes = status.st_size - source->offset;
  return true;
}

bool ckpt_layout_open(const Disk *disk, Site *source, Stream *stream) {
  if (!open_at(source, stream, O_RDONLY)) return false;
  if (measure(disk, source, stream) &&
      (source->offset == 0 || ckpt_stream_seek(stream, source->offset)))
    return true;
  ckpt_stream_close(stream);
  return false;
}

// A file that cannot be opened just now may well have it.
static bool is_there(const Disk *disk, Site *source) {
  Failure failure = {0};
  Stream stream = {.failure = &failure};
  if (!ckpt_layout_open(disk, source, &stream)) return failure.transient;
  ckpt_stream_close(&stream);
  return true;
}

bool ckpt_layout_has(const Disk *disk, Tier tier, Key key, int rank) {
  if (tier > disk->last_tier) return false;
  Site source = ckpt_layout_source(disk, tier, key, key.step, rank);
  return is_there(disk, &source);
}

int64_t ckpt_layout_count_entries(const Disk *disk, Key key) {
  Site source = ckpt_layout_source(disk, TIER_DISK, key, key.step, disk->rank);
  const int64_t entry_bytes = ckpt_layout_plain_bytes(disk, RECORD_TAPE);
  if (!is_there(disk, &source) || source.bytes < entry_bytes) return 0;
  return (source.bytes - entry_bytes) / disk->row_bytes + 1;
}

// Each rank of a group removes the file, since one that is late may have made it again.
bool ckpt_layout_remove(const Disk *disk, Tier tier, Key key) {
  const bool removed = unlink(site_in(disk, tier, key, disk->group, disk->rank).path.text) == 0;
  if (disk->inherits)
    ckpt_files_remove(&disk->tiers[tier], disk->tag, (Selection){disk->rank, disk->ranks, &key, 1},
                      &(Failure){0});
  return removed;
}
