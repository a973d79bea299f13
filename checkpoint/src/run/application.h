// Calls to the application. Each is collective: it votes first if another rank may have failed, and
// may itself fail on this rank alone.
#ifndef CKPT_APPLICATION_H
#define CKPT_APPLICATION_H

#include "run/handle.h"

bool ckpt_call_step(ckpt_handle *handle, int64_t step);
bool ckpt_call_reverse(ckpt_handle *handle, int64_t step);

// These do nothing without their callback; the norm is then 0.
bool ckpt_call_flush(ckpt_handle *handle, int64_t state);
bool ckpt_call_resumed(ckpt_handle *handle, ckpt_sweep sweep, int64_t state);
bool ckpt_call_norm(ckpt_handle *handle, double *norm);

// The rest are not collective.
bool ckpt_wants_to_suspend(const ckpt_handle *handle);

// Between the regions and bytes of ours. Every rank makes the same copies.
bool ckpt_pack(ckpt_handle *handle, RegionSet set, char *packed);
bool ckpt_unpack(ckpt_handle *handle, RegionSet set, const char *packed);
bool ckpt_hash_state(ckpt_handle *handle, uint64_t *hash);

// The same for a record's payload.
bool ckpt_pack_record(ckpt_handle *handle, RecordKind kind, char *payload);
bool ckpt_unpack_record(ckpt_handle *handle, RecordKind kind, const char *payload);

#endif
