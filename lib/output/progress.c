#include "lib/output/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/words.h"

enum { BAR_WIDTH = 12 };
static const double BAR_SECONDS = 0.2;
// Lines come ever more rarely, so that a week's log stays readable.
static const double SHORTEST_LINE_SECONDS = 2, LONGEST_LINE_SECONDS = 300;

Progress progress_start(Log *log, const char *name, double fraction) {
  const double now = clock_seconds();
  // mpirun makes standard output a pseudo-terminal even when its own goes to a file.
  const bool terminal = !log->divert && isatty(STDOUT_FILENO) && isatty(STDERR_FILENO);
  return (Progress){log,     name, terminal, now, now + (terminal ? 0 : SHORTEST_LINE_SECONDS),
                    fraction};
}

// If so, plans the next update.
static bool is_due(Progress *progress, bool always) {
  const double now = clock_seconds(), elapsed = now - progress->start;
  if (!always && now < progress->due) return false;
  progress->due = now + (progress->terminal ? BAR_SECONDS
                                            : fmin(fmax(SHORTEST_LINE_SECONDS, elapsed / 3),
                                                   LONGEST_LINE_SECONDS));
  return true;
}

void progress_show(Progress *progress, bool lasting, const char *line) {
  if (is_due(progress, lasting))
    (lasting || !progress->terminal ? log_line : log_status)(progress->log, "%s", line);
}

void progress_report(Progress *progress, double fraction, const char *format, ...) {
  if (!is_due(progress, fraction >= 1)) return;
  const double elapsed = clock_seconds() - progress->start;
  char state[128], time[48] = "";
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(state, sizeof state, format, arguments);
  va_end(arguments);
  if (fraction >= 1)
    snprintf(time, sizeof time, "  took %s", words_of_seconds(elapsed).text);
  else if (fraction > progress->first_fraction)
    snprintf(
        time, sizeof time, "  %s left",
        words_of_seconds(elapsed * (1 - fraction) / (fraction - progress->first_fraction)).text);

  if (fraction >= 1 || !progress->terminal) {
    log_line(progress->log, "%s  %s%s", progress->name, state, time);
    return;
  }
  char bar[BAR_WIDTH + 1] = "";
  for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i + 0.5 < fraction * BAR_WIDTH ? '#' : '.';
  log_status(progress->log, "%s [%s] %s%s", progress->name, bar, state, time);
}

double progress_of_sweep(const Sweep *sweep) {
  const Stepping *stepping = &sweep->flow->stepping;
  const Clock *clock = &sweep->state.clock;
  const int64_t steps = stepping_known_steps(stepping);
  if (sweep->finished) return 1;
  if (stepping->stop == STOP_WHEN_STEADY) return -1;
  if (steps > 0) return (double)clock->step / (double)steps;
  return (clock->time - stepping->start_time) / (stepping->end_time - stepping->start_time);
}

void progress_report_state(Progress *progress, const Sweep *sweep) {
  const Stepping *stepping = &sweep->flow->stepping;
  const Clock *clock = &sweep->state.clock;
  const bool steady = stepping->stop == STOP_WHEN_STEADY;
  char extra[32] = "";
  if (steady && clock->step > 0) snprintf(extra, sizeof extra, "  du/dt %.1e", sweep->change);
  progress_report(progress, progress_of_sweep(sweep), "step %" PRId64 "  t %.5g  CFL %.2f%s",
                  clock->step, clock->time, sweep->cfl, extra);
  if (steady && sweep->finished && !sweep_is_steady(sweep))
    log_warning(progress->log,
                "the flow is not steady after numSteps = %" PRId64
                ": the RMS of du/dt is %.3g, and steadyTol is %g",
                clock->step, sweep->change, stepping->steady_tolerance);
}

void progress_report_reversal(Progress *progress, const Clock *clock, int64_t steps, double norm) {
  progress_report(progress, 1 - (double)clock->step / (double)steps,
                  "step %" PRId64 "  t %.5g  adjoint %.2e", clock->step, clock->time, norm);
}
