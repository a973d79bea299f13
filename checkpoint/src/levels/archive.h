// The third level. A thread of its own copies records from the disk tier to the archive, and takes
// the newest that has been offered whenever its last copy has ended. The archive keeps what a
// resume needs if the disk tier is lost: its snapshots go only when its own adjoint state has
// passed them.
//
// Each function does nothing in a run of two levels. All ranks make the same calls, but only those
// that say so communicate.
#ifndef CKPT_ARCHIVE_H
#define CKPT_ARCHIVE_H

#include "levels/channel.h"

// In the order that they are taken.
typedef enum { OFFER_ORIGIN, OFFER_FINAL, OFFER_ADJOINT, OFFER_SNAPSHOT, OFFERS } Offer;

// A zeroed Archive is that of two levels.
typedef struct {
  Channel channel;    // with a worker of its own
  Key offers[OFFERS]; // zeroed where there is none
  bool leaves_disk;   // the record that is being copied does, once that has ended
  Key *kept;          // whole on every rank
  int64_t count, capacity;
} Archive;

// Starts the thread.
bool ckpt_archive_open(ckpt_handle *handle);

// Ends it, after finishing or cancelling its copy.
void ckpt_archive_close(ckpt_handle *handle, bool finishes);

// Notes a record that a resume has found there.
bool ckpt_archive_adopt(ckpt_handle *handle, Key key);

// Tell whether it has a record, and whether one is on offer or being copied.
bool ckpt_archive_has(const ckpt_handle *handle, Key key);
bool ckpt_archive_wants(const ckpt_handle *handle, Key key);

// Offers a record that is whole on the disk tier.
void ckpt_archive_offer(ckpt_handle *handle, Key key);

// Starts to remove a record from the disk tier, as soon as no copy is reading it.
void ckpt_archive_remove_from_disk(ckpt_handle *handle, Key key);

// Starts to remove the snapshots of this state and later ones, and the adjoint states of later
// ones. State 0 stays.
void ckpt_archive_release(ckpt_handle *handle, int64_t state);

// Starts to remove an adjoint state that has turned out to be of no use.
void ckpt_archive_forget_adjoint(ckpt_handle *handle);

// Puts how the copy stands in a vote. After that vote, the second function judges a copy that has
// ended, and starts the next; it is collective.
void ckpt_archive_watch(ckpt_handle *handle, Vote *vote);
bool ckpt_archive_tend(ckpt_handle *handle, const Vote *vote);

// Waits, with the cap lifted, until all that is on offer is there. Collective.
bool ckpt_archive_flush(ckpt_handle *handle);

#endif
