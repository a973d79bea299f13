// The public functions that are not collective.
#include "handle.h"

#include <stdlib.h>
#include <string.h>

#include "strategy.h"

ckpt_options ckpt_default_options(void) {
  return (ckpt_options){
      .strategy = CKPT_TWOLEVEL, .schedule = CKPT_REVOLVE, .snapshots = 50, .ranks = 1};
}

ckpt_status ckpt_create(const ckpt_options *options, const ckpt_callbacks *callbacks,
                        ckpt_handle **handle) {
  if (!handle) return CKPT_ERROR_ARGUMENT;
  *handle = NULL;
  if (!options || !callbacks) return CKPT_ERROR_ARGUMENT;
  ckpt_handle *made = calloc(1, sizeof *made);
  char *directory = strdup(options->directory ? options->directory : "");
  if (!made || !directory) {
    free(made);
    free(directory);
    return CKPT_ERROR_MEMORY;
  }
  made->options = *options;
  made->options.directory = directory;
  made->callbacks = *callbacks;
  *handle = made;
  return CKPT_OK;
}

ckpt_status ckpt_add_region(ckpt_handle *handle, const ckpt_region *region) {
  if (!handle) return CKPT_ERROR_ARGUMENT;
  Failure *failure = &handle->failure;
  if (handle->phase != PHASE_IDLE)
    ckpt_fail(failure, CKPT_ERROR_ARGUMENT, "a region was added in the middle of a run");
  else if (ckpt_regions_add(&handle->regions, region, failure))
    return CKPT_OK;
  if (handle->refused_region.status == CKPT_OK) handle->refused_region = *failure;
  return failure->status;
}

ckpt_report ckpt_get_report(const ckpt_handle *handle) {
  return handle ? handle->report : (ckpt_report){0};
}

const char *ckpt_message(const ckpt_handle *handle) {
  return handle ? handle->failure.message : "there is no checkpoint handle";
}

void ckpt_end_run(ckpt_handle *handle) {
  if (handle->strategy && handle->strategy->end) handle->strategy->end(handle);
  ckpt_schedule_free(&handle->schedule);
  handle->strategy = NULL;
  handle->phase = PHASE_IDLE;
}

void ckpt_destroy(ckpt_handle **handle) {
  if (!handle || !*handle) return;
  ckpt_handle *old = *handle;
  old->callbacks.event = NULL; // its context may be gone already
  ckpt_end_run(old);
  ckpt_memory_free(&old->memory);
  ckpt_regions_free(&old->regions);
  free(old->stride_lengths);
  free((char *)old->options.directory);
  free(old);
  *handle = NULL;
}
