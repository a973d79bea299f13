// How well an auto stride follows a capped disk, and how long the sweeps wait for it.
// Usage: checkpoint_bench_bandwidth [DIRECTORY]
#include <nekadj/checkpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { STEPS = 1000, STATE_BYTES = 1 << 20 };
static const double step_seconds = 1e-3;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// Keeps the core busy, as a solver does, so that the I/O thread has to compete for it.
static int work(void *context, int64_t step) {
  (void)context, (void)step;
  for (const double end = now() + step_seconds; now() < end;) continue;
  return 0;
}

static int take_step(void *context, int64_t step, bool replay) {
  (void)replay;
  return work(context, step);
}

static void print_row(double bandwidth, ckpt_report report, double forward, double reverse) {
  // The last stride is ended by the run, not by the disk.
  const int64_t closed = report.stride_count - 1;
  const double stride = closed > 0 ? (double)(STEPS - report.strides[closed]) / (double)closed : 0;
  printf("%6.0f %9.1f %8.1f %12.2f%% %12.2f%%\n", bandwidth / 1e6,
         STATE_BYTES / (bandwidth * forward / STEPS), stride,
         100 * report.forward_wait_seconds / forward, 100 * report.reverse_wait_seconds / reverse);
}

static ckpt_status measure(const char *directory, double bandwidth, void *state) {
  ckpt_options options = ckpt_default_options();
  options.directory = directory;
  options.min_stride = 1;
  options.bandwidth = bandwidth;
  const ckpt_callbacks callbacks = {.step = take_step, .reverse = work};
  const ckpt_region region = {"state", state, STATE_BYTES, CKPT_STEP_READS | CKPT_STEP_WRITES};
  ckpt_handle *handle = NULL;
  ckpt_status status = ckpt_create(&options, &callbacks, &handle);
  if (!status) status = ckpt_add_region(handle, &region);
  const double start = now();
  if (!status) status = ckpt_forward(handle, STEPS);
  const double turn = now();
  if (!status) status = ckpt_reverse(handle);
  if (status)
    fprintf(stderr, "%s\n", ckpt_message(handle));
  else
    print_row(bandwidth, ckpt_get_report(handle), turn - start, now() - turn);
  ckpt_destroy(&handle);
  return status;
}

int main(int argc, char **argv) {
  void *state = calloc(1, STATE_BYTES);
  ckpt_status status = state ? CKPT_OK : CKPT_ERROR_MEMORY;
  const double bandwidths[] = {4e6, 10e6, 25e6};
  puts("  MB/s  expected   stride  forward wait  reverse wait");
  for (int i = 0; i < 3 && !status; i++)
    status = measure(argc > 1 ? argv[1] : "checkpoints", bandwidths[i], state);
  free(state);
  return status != CKPT_OK;
}
