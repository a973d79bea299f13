#include "lib/case/footprint.h"

#include <math.h>

#include "adjoint/newton/steady.h"
#include "base/parallel.h"
#include "base/words.h"
#include "io/case/case_stored.h"
#include "io/system/memory_limits.h"
#include "sem/linear/factored_operator.h"
#include "sem/solvers/planar/planar.h"
#include "sem/space/tensor.h"
#include "sem/stepping/flow.h"

// A forward run with the iterative solver, for each point.
static const double ITERATIVE_BYTES_PER_POINT = 900;

// The same with the planar solver, less its factors.
static const double PLANAR_BYTES_PER_POINT = 600;

// What a scalar adds to either: its state, its data and its solver's vectors.
static const double SCALAR_ARRAYS = 12;

// The direct solver's peak, in dense matrices of the longest axis. Every rank has its own.
static const double AXIS_MATRICES = 7;

// Counts of doubles on the busiest rank. An array like the velocity may hold the scalars too.
typedef struct {
  double points, nodes, velocity, pressure;
} Sizes;

static Sizes sizes_of(const Settings *settings, int ranks) {
  const double elements = ceil(settings_element_count(settings) / ranks);
  const double nodes = elements * pow(settings->order, settings->dimension);
  return (Sizes){elements * pow(settings->order + 1, settings->dimension), nodes,
                 nodes * problem_components(&settings->problem),
                 elements * pow(settings->order - 1, settings->dimension)};
}

static SubcyclingSizes subcycling_of(const Settings *settings, Sizes sizes) {
  return subcycling_sizes(&settings->stepping, problem_components(&settings->problem) * sizes.nodes,
                          sizes.velocity);
}

// Beside a symmetry plane the velocity's components have a factor each.
static double factor_bytes(const Settings *settings, Sizes sizes) {
  const Problem *problem = &settings->problem;
  bool symmetry = false;
  for (int i = 0; i < problem->boundary_count; i++)
    symmetry |= problem->velocity.boundaries[i].kind == BOUNDARY_SYMMETRY;
  const double elements = settings_element_count(settings);
  const double share = sizes.points / (elements * pow(settings->order + 1, 2));
  return share *
         planar_factor_bytes(elements, settings->order, problem_field_count(problem) + symmetry);
}

static double forward_bytes(const Settings *settings, Sizes sizes) {
  const Discretization discretization = settings_discretization(settings);
  const double scalars =
      SCALAR_ARRAYS * sizeof(double) * sizes.nodes * settings->problem.scalar_count;
  const SolverMethods *solver = discretization_solver(&discretization);
  if (solver == &PLANAR_SOLVER)
    return PLANAR_BYTES_PER_POINT * sizes.points + scalars + factor_bytes(settings, sizes);
  if (!solver->exact) return ITERATIVE_BYTES_PER_POINT * sizes.points + scalars;
  const int *counts = settings->box.elements;
  const double line = fmax(counts[0], fmax(counts[1], counts[2])) * settings->order;
  return sizeof(double) *
         (8 * sizes.velocity + 4 * sizes.nodes + 5 * sizes.pressure + AXIS_MATRICES * line * line);
}

// Of the parts of a state that have these roles. A state of one node and one pressure is declared,
// and scaled up.
static double state_bytes(const Settings *settings, Sizes sizes, unsigned roles) {
  Pool pool = {0};
  FlowState state;
  flow_state_init(&state, &pool, (StateLayout){&settings->problem, 1, 1}, &settings->stepping);
  double bytes = 0;
  for (const StatePart *part = state.parts.first; part; part = part->next)
    if ((part->type.roles & roles) == roles && part->type.kind != PART_NUMBERS)
      bytes +=
          (double)part->bytes * (part->type.kind == PART_PRESSURE ? sizes.pressure : sizes.nodes);
  pool_free(&pool);
  const Discretization discretization = settings_discretization(settings);
  const bool with_history = !roles && !discretization_solver(&discretization)->exact;
  return with_history ? bytes + sizes.pressure * sizeof(double) * FLOW_HISTORY : bytes;
}

static double means_bytes(const Settings *settings, Sizes sizes) {
  if (!settings->output.averages) return 0;
  return state_bytes(settings, sizes, PART_SOLUTION) +
         sizeof(double) * sizes.nodes * tensor_components(settings->dimension);
}

// The shape derivative reads each step's pressure and its potential.
static double taped_pressure_bytes(const Goal *goal, Sizes sizes) {
  int count = 0;
  for (int i = 0; i < goal->term_count; i++)
    if (goal->terms[i].integrand.reads && term_reads_pressure(&goal->terms[i])) count = 1;
  return sizeof(double) * sizes.pressure * (goal_reaches(goal) & REACHES_MESH ? 2 : count);
}

// A short run tapes every step, and leaves the rest of its budget untouched.
static double checkpoint_bytes(const Settings *settings, Sizes sizes) {
  const ckpt_options *options = &settings->checkpoint;
  const double steps = (double)settings_fewest_steps(settings);
  const double share = options->tape_precision == CKPT_SINGLE ? 0.5 : 1;
  const double tape =
      share * steps *
      (state_bytes(settings, sizes, PART_TAPED) + taped_pressure_bytes(&settings->goal, sizes));
  if (options->strategy == CKPT_ALL) return fmax(0, tape);
  const double budget = options->memory
                            ? (double)options->memory
                            : (double)options->snapshots * state_bytes(settings, sizes, 0);
  return steps < 0 ? budget : fmin(budget, tape);
}

// Subcycling's arrays, and the older levels that it adds to the flow's state.
static double subcycling_bytes(const Settings *settings, Sizes sizes) {
  if (!settings->stepping.substeps) return 0;
  const double levels = (settings->stepping.order - 1) * problem_components(&settings->problem);
  return sizeof(double) * (subcycling_of(settings, sizes).flow + levels * sizes.nodes);
}

// The mesh as it was made, the derivatives by its points and metrics, and what a reverse step
// keeps.
static double shape_bytes(const Settings *settings, Sizes sizes) {
  if (!(goal_reaches(&settings->goal) & REACHES_MESH)) return 0;
  return sizeof(double) *
         ((5 * settings->dimension + 1) * sizes.points + 8 * sizes.velocity + 11 * sizes.pressure);
}

// The adjoint's state and stages, and for each control that is a field its gradient and what sums
// that up.
static double gradient_bytes(const Settings *settings, Sizes sizes) {
  return state_bytes(settings, sizes, 0) + sizeof(double) * subcycling_of(settings, sizes).adjoint +
         sizeof(double) * sizes.velocity * 2 * goal_field_count(&settings->goal) +
         shape_bytes(settings, sizes);
}

// Each term of a sum is kept, and counts as a vector.
static double stored_bytes(const Settings *settings, Sizes sizes) {
  double fields = 0;
  for (const CaseStored *stored = case_stored_first(settings->file); stored; stored = stored->next)
    fields += stored->count;
  return sizeof(double) * fields * sizes.velocity;
}

Footprint footprint_estimate(const Settings *settings, int ranks) {
  const Sizes sizes = sizes_of(settings, ranks);
  Footprint footprint = {.solver = forward_bytes(settings, sizes) + stored_bytes(settings, sizes) +
                                   means_bytes(settings, sizes)};
  footprint.solver += subcycling_bytes(settings, sizes);
  if (!settings->has_objective) return footprint;
  const double final_fields = state_bytes(settings, sizes, PART_SOLUTION);
  footprint.solver += final_fields + gradient_bytes(settings, sizes);
  if (!settings->goal.steady) footprint.checkpoints = checkpoint_bytes(settings, sizes);
  return footprint;
}

// Of one rank.
typedef struct {
  Footprint run;
  Workspace workspace;
  double workspace_bytes;
  FactorBytes factors; // the second is the first rank's alone
} Need;

static Workspace with_newton(const Settings *settings, Workspace workspace) {
  if (!settings->goal.steady) return workspace;
  workspace.velocities += STEADY_FIELDS;
  workspace.shifted_parts = 1;
  workspace.march = settings->newton.march;
  if (workspace.purpose) return workspace;
  workspace.purpose = "Newton's method and its Krylov vectors";
  workspace.advice = "lower subspace in [STEADY], or spread the ranks over more memory";
  return workspace;
}

// With a spanwise wavenumber the disturbances have the planar solver, whatever the base has.
static void add_linearization(const Settings *settings, int ranks, Need *need) {
  const Discretization discretization = settings_discretization(settings);
  Workspace *workspace = &need->workspace;
  const bool suits = factored_operator_suits(
      settings->dimension,
      workspace->spanwise ? &PLANAR_SOLVER : discretization_solver(&discretization));
  workspace->velocities += workspace->shifted_parts * shifted_field_count(suits, workspace->march);
  workspace->states += suits ? 0 : workspace->shifted_parts;
  if (!suits || !(workspace->factors || workspace->shifted_parts)) return;
  need->factors =
      factored_operator_bytes(settings_element_count(settings), settings->order,
                              problem_components(&settings->problem) + workspace->spanwise);
  need->factors.spread /= ranks;
}

static Need need_of(const Settings *settings, int ranks, Workspace given) {
  const Sizes sizes = sizes_of(settings, ranks);
  Need need = {footprint_estimate(settings, ranks), .workspace = with_newton(settings, given)};
  add_linearization(settings, ranks, &need);
  const Workspace workspace = need.workspace;
  const SubcyclingSizes subcycling = subcycling_of(settings, sizes);
  need.workspace_bytes = workspace.states * state_bytes(settings, sizes, 0) +
                         sizeof(double) * (workspace.velocities * sizes.velocity +
                                           workspace.tangents * subcycling.tangent +
                                           workspace.adjoints * subcycling.adjoint);
  if (workspace.spanwise)
    need.workspace_bytes = (1 + sizes.nodes / sizes.velocity) *
                           (need.workspace_bytes + PLANAR_BYTES_PER_POINT * sizes.points +
                            factor_bytes(settings, sizes));
  if (workspace.checkpoints) need.run.checkpoints = checkpoint_bytes(settings, sizes);
  if (!workspace.second_gradient) return need;
  need.workspace_bytes += gradient_bytes(settings, sizes);
  need.run.checkpoints *= 2;
  return need;
}

static Words size_text(double bytes) {
  return words_of_bytes(bytes, UNITS_BINARY);
}

static void name_part(Error *error, double bytes, const char *purpose) {
  if (bytes > 0) error_suffix(error, ", %s of it for %s", size_text(bytes).text, purpose);
}

// `room` is that of one rank.
static const char *advise(const Need *need, double room) {
  if (need->run.solver + need->workspace_bytes < room && need->factors.first > 0 &&
      !need->workspace.spanwise)
    return "set solver = iterative, which takes time steps in place of the factors";
  if (need->run.solver + need->workspace_bytes < room && need->run.checkpoints > 0)
    return "give [CHECKPOINT] less memory, with a strategy other than 'all'";
  if (need->run.solver < room && need->workspace.advice) return need->workspace.advice;
  return "use fewer elements or a lower order, or spread the ranks over more memory";
}

// Collective among the ranks that share the limit, of which the job's first may be one.
static bool fits(const Settings *settings, const Need *each, MPI_Comm sharing, bool is_first,
                 double limit, const char *owner, Error *error) {
  const int sharers = parallel_size(sharing);
  const double factors =
      sharers * each->factors.spread + parallel_max(sharing, is_first) * each->factors.first;
  const double needed =
      factors + sharers * (each->run.solver + each->run.checkpoints + each->workspace_bytes);
  if (needed <= limit) return true;
  case_file_refuse(settings->file, "MESH", NULL, error,
                   "the case does not fit in memory: %d rank%s about %s", sharers,
                   sharers == 1 ? " needs" : "s need", size_text(needed).text);
  name_part(error, sharers * each->workspace_bytes, each->workspace.purpose);
  name_part(error, factors, "the factors of the linearized flow");
  name_part(error, sharers * each->run.checkpoints, "checkpoints");
  return error_suffix(error, ", and %s %s; %s", owner, size_text(limit).text,
                      advise(each, limit / sharers));
}

bool footprint_check(MPI_Comm comm, const Settings *settings, Workspace workspace, Error *error) {
  const Need each = need_of(settings, parallel_size(comm), workspace);
  int group = 0;
  const double group_limit = memory_limit_of_group("", &group);
  MPI_Comm machine = MPI_COMM_NULL, job = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_split(machine, group, 0, &job);
  const bool first = parallel_rank(comm) == 0;
  const bool fitting = error_agree(comm,
                                   fits(settings, &each, machine, first, memory_limit_of_machine(),
                                        "the machine has", error),
                                   error) &&
                       error_agree(comm,
                                   fits(settings, &each, job, first, group_limit,
                                        "the job's control group allows", error),
                                   error) &&
                       fits(settings, &each, MPI_COMM_SELF, first, memory_limit_of_process(),
                            "ulimit leaves", error);
  MPI_Comm_free(&job);
  MPI_Comm_free(&machine);
  return error_agree(comm, fitting, error);
}
