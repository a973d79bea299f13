#include "interface/lifetime.h"

#include <stdlib.h>
#include <string.h>

ckpt_options ckpt_default_options(void) {
  return (ckpt_options){.strategy = CKPT_TWOLEVEL,
                        .schedule = CKPT_MIXED,
                        .snapshots = 50,
                        .ranks = 1,
                        .tolerance = 1e-6,
                        .levels = 2,
                        .ranks_per_file = 1};
}

// Points the options at copies of their strings, and returns the block that holds them.
static char *copy_texts(ckpt_options *options) {
  const char **texts[] = {&options->directory, &options->archive, &options->name,
                          &options->fingerprint, &options->arithmetic};
  enum { COUNT = sizeof texts / sizeof *texts };
  size_t bytes = 0;
  for (int i = 0; i < COUNT; i++) {
    if (!*texts[i]) *texts[i] = "";
    bytes += strlen(*texts[i]) + 1;
  }
  char *block = malloc(bytes), *next = block;
  for (int i = 0; block && i < COUNT; i++) {
    const char *text = *texts[i];
    *texts[i] = next;
    next = stpcpy(next, text) + 1;
  }
  return block;
}

ckpt_status ckpt_create(const ckpt_options *options, const ckpt_callbacks *callbacks,
                        ckpt_handle **handle) {
  if (!handle) return CKPT_ERROR_ARGUMENT;
  *handle = NULL;
  if (!options || !callbacks) return CKPT_ERROR_ARGUMENT;
  ckpt_handle *made = calloc(1, sizeof *made);
  if (!made) return CKPT_ERROR_MEMORY;
  made->options = *options;
  made->callbacks = *callbacks;
  made->regions.rounds = options->tape_precision == CKPT_SINGLE;
  made->report.resumed_state = made->report.resumed_adjoint_state = NONE;
  made->texts = copy_texts(&made->options);
  if (!made->texts) {
    free(made);
    return CKPT_ERROR_MEMORY;
  }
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

void ckpt_begin_call(ckpt_handle *handle) {
  handle->failure = handle->refused_region;
  handle->failure_is_agreed = false;
}

void ckpt_end_run(ckpt_handle *handle, Ending ending) {
  ckpt_levels_close(handle, ending);
  ckpt_schedule_free(&handle->schedule);
  ckpt_online_free(&handle->online);
  ckpt_checks_free(&handle->checks);
  handle->phase = PHASE_IDLE;
}

void ckpt_destroy(ckpt_handle **handle) {
  if (!handle || !*handle) return;
  ckpt_handle *old = *handle;
  old->callbacks.event = NULL; // its context may be gone already
  ckpt_end_run(old, END_KEEPING);
  ckpt_memory_free(&old->memory);
  ckpt_regions_free(&old->regions);
  free(old->stride_lengths);
  free(old->texts);
  free(old);
  *handle = NULL;
}
