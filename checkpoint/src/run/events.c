#include "run/events.h"

#include <stdio.h>

#include "clock.h"

static void emit(const ckpt_handle *handle, ckpt_event event) {
  if (!handle->callbacks.event) return;
  event.start -= handle->start_time;
  handle->callbacks.event(handle->callbacks.context, &event);
}

void ckpt_event_action(ckpt_handle *handle, Action action, double start) {
  static const struct {
    const char *name, *tier;
  } labels[] = {
      [ACTION_ADVANCE] = {"advance", ""},       [ACTION_STORE] = {"store", "memory"},
      [ACTION_RESTORE] = {"restore", "memory"}, [ACTION_TAPE] = {"tape", "memory"},
      [ACTION_UNTAPE] = {"untape", "memory"},   [ACTION_REVERSE] = {"reverse", ""},
  };
  emit(handle, (ckpt_event){CKPT_EVENT_ACTION, labels[action.kind].name, labels[action.kind].tier,
                            action.from, action.to, start, ckpt_seconds() - start});
  handle->reported_time = ckpt_seconds();
}

void ckpt_event_transfer(ckpt_handle *handle, const char *name, Tier tier, int64_t step,
                         double start, double end) {
  emit(handle, (ckpt_event){CKPT_EVENT_TRANSFER, name, tier == TIER_DISK ? "disk" : "archive", step,
                            step, start, end - start});
}

void ckpt_event_warning(ckpt_handle *handle, int64_t step, const Failure *cause,
                        const char *consequence) {
  char text[sizeof cause->message + 256];
  snprintf(text, sizeof text, "%s; %s", cause->message, consequence);
  emit(handle, (ckpt_event){CKPT_EVENT_WARNING, text, "disk", step, step, ckpt_seconds(), 0});
}

void ckpt_event_first_sweep(ckpt_handle *handle, int64_t state) {
  if (state == handle->reported_state) return;
  const Action advance = {.kind = ACTION_ADVANCE, .from = handle->reported_state, .to = state};
  ckpt_event_action(handle, advance, handle->reported_time);
  handle->reported_state = state;
}
