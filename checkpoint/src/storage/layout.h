// Where the records of a run lie: on which tiers, in which files, and at which offsets. disk.h
// moves their contents.
//
// A file of one rank is written under a temporary name. Ranks that share a file cannot tell when
// the others are done, so each writes in place, and then enters its record in the file's index. A
// file of the tape has a row of records for each step, and neither a temporary name nor an index.
#ifndef CKPT_LAYOUT_H
#define CKPT_LAYOUT_H

#include "storage/files.h"
#include "storage/stream.h"

typedef enum { TIER_DISK, TIER_ARCHIVE, TIERS } Tier;

// Constant while there are transfers, so all threads may read it.
typedef struct {
  Directory tiers[TIERS];
  Tier last_tier;   // where the cap applies
  bool moves_files; // to the archive, as they are written
  uint64_t tag;
  int64_t run; // the same on every rank, and later for every run that starts anew
  int rank, ranks;
  Contents contents[RECORD_KINDS];
  Notes notes;
  bool compresses;
  double bytes_per_second; // this rank's share of the cap; 0: none

  Group group;                   // with which this rank shares its files
  int64_t offsets[RECORD_KINDS]; // the room that the group's earlier ranks take
  int64_t row_bytes;             // of the tape
  bool inherits;                 // some files are of other groups
} Disk;

// Returns the size of a record that is not compressed, and the room that one may need in a file.
int64_t ckpt_layout_plain_bytes(const Disk *disk, RecordKind kind);
int64_t ckpt_layout_room(const Disk *disk, RecordKind kind);

// Returns what goes in a record's notes. A tape entry has none.
Notes ckpt_layout_notes(const Disk *disk, RecordKind kind);

// A record that is being written or read.
typedef struct {
  Tier tier;
  FileName name;
  FilePath path;
  int rank;
  int64_t step; // that of the name, but for a tape entry
  int64_t offset, bytes;
} Site;

// Returns where this rank writes a record.
Site ckpt_layout_target(const Disk *disk, Tier tier, Key key, int64_t step);

// Returns where any rank's record is; or, if no file can have it, where it would be.
Site ckpt_layout_source(const Disk *disk, Tier tier, Key key, int64_t step, int rank);

// Returns the site of a rank's first record in a file.
Site ckpt_layout_site(const Disk *disk, Tier tier, FileName name, int rank);

// Opens a stream at a target, which ckpt_layout_commit must then close. That makes the record count
// if it is `whole`, and returns whether it does.
bool ckpt_layout_create(const Disk *disk, Site *target, Stream *stream);
bool ckpt_layout_commit(const Disk *disk, const Site *target, Stream *stream, bool whole);

// Opens a stream at a source, and fills in its offset and size.
bool ckpt_layout_open(const Disk *disk, Site *source, Stream *stream);

// Tells whether nothing follows the record in its file.
bool ckpt_layout_ends_file(const Site *site);

// Tells whether the tier has a rank's record, sound or not.
bool ckpt_layout_has(const Disk *disk, Tier tier, Key key, int rank);

// Returns how many of this rank's entries a file of the tape has room for.
int64_t ckpt_layout_count_entries(const Disk *disk, Key key);

// Removes this rank's share of a key's files from a tier, and returns whether it had one.
bool ckpt_layout_remove(const Disk *disk, Tier tier, Key key);

#endif
