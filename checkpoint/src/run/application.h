// The library's calls to the application's callbacks, and its copies of the application's regions.
// Each call is collective: it votes first if another rank may have failed, and may itself fail on
// this rank alone.
#ifndef CKPT_APPLICATION_H
#define CKPT_APPLICATION_H

#include "run/handle.h"

// These two have the application take a step, and reverse one.
bool ckpt_call_step(ckpt_handle *handle, int64_t step);
bool ckpt_call_reverse(ckpt_handle *handle, int64_t step);

// These three have it flush its output, learn where a sweep resumes, and give its state's norm.
// They do nothing without their callback; the norm is then 0.
bool ckpt_call_flush(ckpt_handle *handle, int64_t state);
bool ckpt_call_resumed(ckpt_handle *handle, ckpt_sweep sweep, int64_t state);
bool ckpt_call_norm(ckpt_handle *handle, double *norm);

// Hands it one round of the records of other ranks.
bool ckpt_call_deal(ckpt_handle *handle, const ckpt_record *record);

// Asks this rank's application whether it wants to stop. This and the rest are not collective.
bool ckpt_wants_to_suspend(const ckpt_handle *handle);

// These two copy a set of regions to our memory, and back. Every rank makes the same copies.
bool ckpt_pack(ckpt_handle *handle, RegionSet set, char *packed);
bool ckpt_unpack(ckpt_handle *handle, RegionSet set, const char *packed);

// Rounds what the adjoint reads, as a tape entry would.
bool ckpt_round(ckpt_handle *handle);

// Hashes the regions of a snapshot, as they are now.
bool ckpt_hash_state(ckpt_handle *handle, uint64_t *hash);

// These two copy the regions of a record to its payload, and back.
bool ckpt_pack_record(ckpt_handle *handle, RecordKind kind, char *payload);
bool ckpt_unpack_record(ckpt_handle *handle, RecordKind kind, const char *payload);

#endif
