// Writes, copies and reads the records of the disk tier and of the archive behind it, where
// layout.h has them. The I/O threads call it, and so does a resume.
#ifndef CKPT_DISK_H
#define CKPT_DISK_H

#include "storage/layout.h"

// What a write came to.
typedef struct {
  int64_t bytes;
  double compression_seconds;
} Written;

// Writes a record, which counts only if this succeeds. It fills in the header's words that tell
// whose record it is and how it is stored.
bool ckpt_disk_write(const Disk *disk, Site target, Header header, const char *payload, Pacer pacer,
                     Written *written, Failure *failure);

// Copies this rank's record from the disk tier to the archive.
bool ckpt_disk_archive(const Disk *disk, Key key, Pacer pacer, Failure *failure);

// Reads the header and the payload of this rank's record. Succeeds only if that is what
// ckpt_disk_write was given.
bool ckpt_disk_read(const Disk *disk, Site source, Header *header, char *payload, Pacer pacer,
                    Failure *failure);

// Reads a preamble that is sound, but may be of any run or version. The caller frees its data,
// whatever the result.
bool ckpt_disk_read_preamble(const Disk *disk, Site source, Preamble *preamble, Failure *failure);

// A record of any rank and size. A zeroed one is empty.
typedef struct {
  Preamble preamble;
  char *payload;
  ckpt_region *regions;
  int region_count;
} ForeignRecord;

// Reads a record that this run wrote when it had so many ranks. Free it whatever the result.
bool ckpt_disk_read_foreign(const Disk *disk, Site source, int ranks, ForeignRecord *record,
                            Failure *failure);
void ckpt_foreign_record_free(ForeignRecord *record);

#endif
