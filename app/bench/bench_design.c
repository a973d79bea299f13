// What a term over time, a signal and the shape each add to a forward and an adjoint step. Each
// variant of the cavity takes turns with the plain one, so that the machine's speed cancels.
#include "app/bench/bench.h"
#include "base/clock.h"
#include "base/vector.h"

enum { ORDER = 7, ELEMENTS = 8, ROUNDS = 21, MOST_KEYS = 4 };

static const char PLAIN[] = "[TERM_ENERGY]\ntype = energy\n[OBJECTIVE]\nvalue = energy\n"
                            "[CHECKPOINT]\nstrategy = online\n[PARAMETERS]\n"
                            "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\nf = 6\ng = 7\nh = 8\nshare = 1\n";

// A tiny share leaves the adjoint as it was, and so the iterations of its solves.
#define WITH_TERM "OBJECTIVE.value=energy + share*more"
#define WITH_JET                                                                                   \
  "SIGNAL_JET.values=t", "BOUNDARY.ymin=velocity(jet*x*(Lx - x)*z*(Lz - z), 0, 0)",                \
      "ADJOINT.controls=jet"

typedef struct {
  const char *name;
  const char *keys[MOST_KEYS]; // as --set takes them
} Variant;

static const Variant VARIANTS[] = {
    {"plain", {0}},
    {"shape", {"ADJOINT.controls=shape"}},
    {"8 mesh parameters",
     {"MESH.x=0, a/4, b/4, c/4, d/4, e/4, f/4, g/4, h/4",
      "ADJOINT.controls=a, b, c, d, e, f, g, h"}},
    {"tracking", {WITH_TERM, "TERM_MORE.type=tracking", "TERM_MORE.target=y, 0, 0"}},
    {"dissipation", {WITH_TERM, "TERM_MORE.type=dissipation"}},
    {"force", {WITH_TERM, "TERM_MORE.type=force", "TERM_MORE.boundary=ymin"}},
    {"enstrophy",
     {WITH_TERM, "TERM_MORE.type=integral",
      "TERM_MORE.integrand=(uz_y - uy_z)^2 + (ux_z - uz_x)^2 + (uy_x - ux_y)^2"}},
    {"pressure work", {WITH_TERM, "TERM_MORE.type=integral", "TERM_MORE.integrand=pressure*ux*y"}},
    {"10 knots", {WITH_JET, "SIGNAL_JET.knots=10"}},
    {"1000 knots", {WITH_JET, "SIGNAL_JET.knots=1000"}}};

typedef struct {
  BenchCase cavity;
  Gradient *gradient;
} Trial;

enum { FORWARD, ADJOINT, SWEEPS };

static bool open_trial(const Job *job, const Variant *variant, Trial *trial, Error *error) {
  Pool pool = {0};
  Options options = *job->options;
  Job own = *job;
  const char **overrides = pool_take(&pool, MOST_KEYS + options.override_count, sizeof *overrides);
  if (!overrides) return pool_check(&pool, error);
  options.overrides = overrides;
  options.override_count = 0;
  for (int i = 0; i < MOST_KEYS && variant->keys[i]; i++)
    overrides[options.override_count++] = variant->keys[i];
  for (int i = 0; i < job->options->override_count; i++)
    overrides[options.override_count++] = job->options->overrides[i];
  own.options = &options;
  BenchCase *cavity = &trial->cavity;
  const bool read =
      bench_case_cavity(cavity, &own, ORDER, (int[]){ELEMENTS, ELEMENTS, ELEMENTS}, PLAIN, error);
  pool_free(&pool);
  return read && bench_case_start(cavity, job, error) &&
         simulation_create_gradient(&cavity->simulation, &cavity->goal,
                                    cavity->settings->checkpoint, &trial->gradient, error) &&
         objective_start(trial->gradient->objective, &cavity->simulation.sweep.state, error) &&
         gradient_start_adjoint(trial->gradient, error);
}

static void close_trial(Trial *trial) {
  gradient_destroy(&trial->gradient);
  bench_case_close(&trial->cavity);
}

// The first of two steps brings the case back into the cache.
static bool time_steps(Trial *trial, double seconds[SWEEPS], Error *error) {
  Sweep *sweep = &trial->cavity.simulation.sweep;
  for (int i = 0; i < 2 * SWEEPS; i++) {
    const double start = clock_seconds();
    if (i / 2 == ADJOINT ? !gradient_step_back(trial->gradient, error)
                         : !sweep_step(sweep, error) ||
                               !objective_see(trial->gradient->objective, &sweep->state, error))
      return false;
    seconds[i / 2] = clock_seconds() - start;
  }
  return true;
}

static bool compare(Trial *plain, Trial *other, json_t *row, Error *error) {
  double ratios[SWEEPS][ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    double without[SWEEPS], with[SWEEPS];
    if (!time_steps(plain, without, error) || !time_steps(other, with, error)) return false;
    for (int sweep = 0; sweep < SWEEPS; sweep++)
      ratios[sweep][round] = with[sweep] / without[sweep];
  }
  json_set_real(row, "forward_ratio", vector_median(ROUNDS, ratios[FORWARD]));
  json_set_real(row, "adjoint_ratio", vector_median(ROUNDS, ratios[ADJOINT]));
  return true;
}

// Both start anew, so that an iterative solver meets the same flow in each.
bool bench_design(const Job *job, json_t *root, Error *error) {
  bool timed = true;
  for (size_t i = 0; timed && i < sizeof VARIANTS / sizeof *VARIANTS; i++) {
    Trial plain = {0}, other = {0};
    json_t *row = json_append(root, "design", json_object());
    json_set_text(row, "name", VARIANTS[i].name);
    timed = open_trial(job, &VARIANTS[0], &plain, error) &&
            open_trial(job, &VARIANTS[i], &other, error) && compare(&plain, &other, row, error);
    close_trial(&other);
    close_trial(&plain);
  }
  return timed;
}
