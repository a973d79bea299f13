// The disk tier, and the archive behind it, with one file for each record of each rank. The I/O
// thread writes, reads and removes records through it, and a resume inspects them.
#ifndef CKPT_DISK_H
#define CKPT_DISK_H

#include "storage/files.h"
#include "storage/stream.h"

typedef enum { TIER_DISK, TIER_ARCHIVE, TIERS } Tier;

// Constant while there are transfers, so both threads may read it.
typedef struct {
  Directory tiers[TIERS];
  Tier last_tier; // where files stay, and the cap applies
  uint64_t tag;
  int64_t run; // the same on every rank, and later for every run that starts anew
  int rank, ranks;
  Contents state, adjoint;
  Notes notes;
  bool compresses;
  double bytes_per_second; // this rank's share of the cap; 0: none
} Disk;

// What a write came to.
typedef struct {
  int64_t bytes;
  double compression_seconds;
} Written;

// Returns what a record of this kind holds.
Contents ckpt_disk_contents(const Disk *disk, RecordKind kind);

// Returns the path of this rank's file for a record.
FilePath ckpt_disk_path(const Disk *disk, Tier tier, Key key);

// Returns the size of a record that is not compressed.
int64_t ckpt_disk_plain_bytes(const Disk *disk, RecordKind kind);

// Writes a record to the disk tier, and leaves either a whole file or none. It fills in the
// header's words that tell whose record it is and how it is stored.
bool ckpt_disk_write(const Disk *disk, Key key, Header header, const char *payload, Pacer pacer,
                     Written *written, Failure *failure);

// Moves a file that was just written to the archive; state 0 stays on the disk tier as well. A
// failure leaves the file where it was.
bool ckpt_disk_archive(const Disk *disk, Key key, Pacer pacer, Failure *failure);

// Reads a record's payload. Succeeds only if that is what ckpt_disk_write was given.
bool ckpt_disk_read(const Disk *disk, Tier tier, Key key, char *payload, Pacer pacer,
                    Failure *failure);

// Reads a preamble that is sound, but may be of any run or version. The caller frees its data.
bool ckpt_disk_read_preamble(const Disk *disk, Tier tier, Key key, Preamble *preamble,
                             Failure *failure);

// Tells whether the tier has a file for the record.
bool ckpt_disk_has(const Disk *disk, Tier tier, Key key);

// Removes a record from every tier, and returns whether there was a file.
bool ckpt_disk_remove(const Disk *disk, Key key);

#endif
