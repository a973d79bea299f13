#include "app/footprint.h"

#include <math.h>

#include "app/simulation.h"
#include "base/parallel.h"
#include "base/words.h"
#include "io/memory_limits.h"

// A forward run with the iterative solver, for each point.
static const double ITERATIVE_BYTES_PER_POINT = 900;

// The direct solver's peak, in dense matrices of the longest axis. Every rank has its own.
static const double AXIS_MATRICES = 7;

// Counts of doubles on the busiest rank.
typedef struct {
  double points, nodes, velocity, pressure;
} Sizes;

static Sizes sizes_of(const Settings *settings, int ranks) {
  const double elements = ceil(simulation_elements(settings) / ranks);
  const double nodes = elements * pow(settings->order, settings->dimension);
  return (Sizes){elements * pow(settings->order + 1, settings->dimension), nodes,
                 nodes * settings->dimension,
                 elements * pow(settings->order - 1, settings->dimension)};
}

static double forward_bytes(const Settings *settings, Sizes sizes) {
  if (!simulation_is_direct(settings)) return ITERATIVE_BYTES_PER_POINT * sizes.points;
  const int *counts = settings->box.elements;
  const double line = fmax(counts[0], fmax(counts[1], counts[2])) * settings->order;
  return sizeof(double) *
         (8 * sizes.velocity + 4 * sizes.nodes + 5 * sizes.pressure + AXIS_MATRICES * line * line);
}

static double state_bytes(const Stepping *stepping, Sizes sizes) {
  const int velocities = stepping->variable ? 2 + stepping->order : 3;
  return sizeof(double) *
         (velocities * sizes.velocity + (1 + (stepping->order == 3)) * sizes.pressure);
}

// A short run tapes every step, and leaves the rest of its budget untouched.
static double checkpoint_bytes(const Settings *settings, Sizes sizes) {
  const ckpt_options *options = &settings->checkpoint;
  Stepping fewest = settings->problem.stepping;
  fewest.variable = false;
  const double steps = (double)stepping_known_steps(&fewest);
  const double tape = steps * sizeof(double) * sizes.velocity;
  if (options->strategy == CKPT_ALL) return fmax(0, tape);
  const double budget = options->memory ? (double)options->memory
                                        : (double)options->snapshots *
                                              state_bytes(&settings->problem.stepping, sizes);
  return steps < 0 ? budget : fmin(budget, tape);
}

Footprint footprint_estimate(const Settings *settings, int ranks) {
  const Sizes sizes = sizes_of(settings, ranks);
  Footprint footprint = {forward_bytes(settings, sizes), 0};
  if (!settings->has_objective) return footprint;
  // The adjoint's state, the final fields and the gradient.
  footprint.solver += state_bytes(&settings->problem.stepping, sizes) +
                      sizeof(double) * (2 * sizes.velocity + sizes.pressure);
  footprint.checkpoints = checkpoint_bytes(settings, sizes);
  return footprint;
}

static Words size_text(double bytes) {
  return words_of_bytes(bytes, UNITS_BINARY);
}

static bool fits(const Settings *settings, Footprint each, int sharers, double limit,
                 const char *owner, Error *error) {
  const double needed = sharers * (each.solver + each.checkpoints);
  if (needed <= limit) return true;
  char checkpoints[128] = "";
  if (each.checkpoints > 0)
    snprintf(checkpoints, sizeof checkpoints, ", %s of it for checkpoints",
             size_text(sharers * each.checkpoints).text);
  return case_file_refuse(
      settings->file, "MESH", NULL, error,
      "the case does not fit in memory: %d rank%s about %s%s, and %s %s; %s", sharers,
      sharers == 1 ? " needs" : "s need", size_text(needed).text, checkpoints, owner,
      size_text(limit).text,
      sharers * each.solver < limit
          ? "give [CHECKPOINT] less memory, with a strategy other than 'all'"
          : "use fewer elements or a lower order, or spread the ranks over more memory");
}

bool footprint_check(MPI_Comm comm, const Settings *settings, Error *error) {
  const Footprint each = footprint_estimate(settings, parallel_size(comm));
  int group = 0;
  const double group_limit = memory_limit_of_group("", &group);
  MPI_Comm machine = MPI_COMM_NULL, job = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_split(machine, group, 0, &job);
  const bool fitting = fits(settings, each, parallel_size(machine), memory_limit_of_machine(),
                            "the machine has", error) &&
                       fits(settings, each, parallel_size(job), group_limit,
                            "the job's control group allows", error) &&
                       fits(settings, each, 1, memory_limit_of_process(), "ulimit leaves", error);
  MPI_Comm_free(&job);
  MPI_Comm_free(&machine);
  return error_agree(comm, fitting, error);
}
