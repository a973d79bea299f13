// The Allen-Cahn equation u' = laplacian(u) + u - u^3 on a periodic grid, in slabs over MPI ranks,
// and the gradient of J = sum(u^2) / 2 at the end with respect to u at the start. The two-level
// gradient must equal the taped one bit for bit, and agree with a finite difference.
#include <math.h>
#include <mpi.h>
#include <nekadj/checkpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 16, PLANE = SIDE * SIDE, STEPS = 100 };
static const double DT = 0.02;

// Each array has this rank's planes between two ghost planes.
typedef struct {
  int rank, ranks, first_plane, planes;
  double *u, *adjoint, *scratch;
} Slab;

static size_t own_bytes(const Slab *slab) {
  return (size_t)slab->planes * PLANE * sizeof(double);
}

static void fill_ghosts(const Slab *slab, double *field) {
  const int above = (slab->rank + 1) % slab->ranks;
  const int below = (slab->rank + slab->ranks - 1) % slab->ranks;
  double *top = field + slab->planes * PLANE;
  MPI_Sendrecv(top, PLANE, MPI_DOUBLE, above, 0, field, PLANE, MPI_DOUBLE, below, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(field + PLANE, PLANE, MPI_DOUBLE, below, 0, top + PLANE, PLANE, MPI_DOUBLE, above, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static double laplacian(const double *field, int i) {
  const int x = i % SIDE, y = i / SIDE % SIDE;
  const double *row = field + i - x, *column = field + i - y * SIDE;
  return row[(x + 1) % SIDE] + row[(x + SIDE - 1) % SIDE] + column[(y + 1) % SIDE * SIDE] +
         column[(y + SIDE - 1) % SIDE * SIDE] + field[i + PLANE] + field[i - PLANE] - 6 * field[i];
}

// field += DT (laplacian + 1 - cubic u^2) field: the step if the field is u and cubic is 1, and its
// adjoint, which is symmetric, if cubic is 3.
static void update(Slab *slab, double *field, double cubic) {
  fill_ghosts(slab, field);
  for (int i = PLANE; i < (slab->planes + 1) * PLANE; i++)
    slab->scratch[i] =
        field[i] + DT * (laplacian(field, i) + (1 - cubic * slab->u[i] * slab->u[i]) * field[i]);
  memcpy(field + PLANE, slab->scratch + PLANE, own_bytes(slab));
}

static int step(void *context, int64_t n, bool replay) {
  (void)n, (void)replay;
  update(context, ((Slab *)context)->u, 1);
  return 0;
}

static int reverse(void *context, int64_t n) {
  (void)n;
  update(context, ((Slab *)context)->adjoint, 3);
  return 0;
}

static int agree(void *context, int64_t *values, int count) {
  (void)context;
  return MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
}

static void set_initial(Slab *slab, double scale) {
  for (int i = 0; i < slab->planes * PLANE; i++)
    slab->u[PLANE + i] = scale * (0.2 + sin(0.37 * (slab->first_plane * PLANE + i)));
}

static double dot(const Slab *slab, const double *a, const double *b) {
  double sum = 0;
  for (int i = PLANE; i < (slab->planes + 1) * PLANE; i++) sum += a[i] * b[i];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

static double objective(Slab *slab, double scale) {
  set_initial(slab, scale);
  for (int n = 0; n < STEPS; n++) step(slab, n, false);
  return dot(slab, slab->u, slab->u) / 2;
}

// Returns dJ/dscale, or NaN on every rank.
static double derivative(Slab *slab, ckpt_strategy strategy) {
  ckpt_options options = ckpt_default_options();
  options.strategy = strategy;
  options.snapshots = 5;
  options.directory = "stencil-checkpoints";
  options.compression = CKPT_LOSSLESS;
  options.rank = slab->rank;
  options.ranks = slab->ranks;
  const ckpt_callbacks callbacks = {
      .context = slab, .step = step, .reverse = reverse, .agree = agree};
  // The ghosts are filled before they are read, so they need no saving.
  const ckpt_region u = {.name = "u",
                         .data = slab->u + PLANE,
                         .bytes = own_bytes(slab),
                         .usage = CKPT_STEP_READS | CKPT_STEP_WRITES | CKPT_ADJOINT_READS_BEFORE};
  ckpt_handle *handle;
  if (ckpt_create(&options, &callbacks, &handle) != CKPT_OK) MPI_Abort(MPI_COMM_WORLD, 1);
  ckpt_add_region(handle, &u); // a failure would reach every rank in the next call

  set_initial(slab, 1);
  ckpt_status status = ckpt_forward(handle, STEPS);
  memcpy(slab->adjoint + PLANE, slab->u + PLANE, own_bytes(slab));
  if (!status) status = ckpt_reverse(handle);
  if (status && slab->rank == 0) fprintf(stderr, "%s\n", ckpt_message(handle));
  ckpt_destroy(&handle);
  set_initial(slab, 1);
  return status ? NAN : dot(slab, slab->adjoint, slab->u);
}

int main(int argc, char **argv) {
  // The library's thread makes no MPI call.
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Slab slab;
  MPI_Comm_rank(MPI_COMM_WORLD, &slab.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &slab.ranks);
  const int all_planes = SIDE + slab.ranks; // so that the shares are uneven, and none is empty
  slab.first_plane = all_planes * slab.rank / slab.ranks;
  slab.planes = all_planes * (slab.rank + 1) / slab.ranks - slab.first_plane;
  const size_t size = (size_t)(slab.planes + 2) * PLANE;
  double *memory = calloc(3 * size, sizeof *memory);
  if (!memory) return 1;
  slab.u = memory, slab.adjoint = memory + size, slab.scratch = memory + 2 * size;

  const double taped = derivative(&slab, CKPT_ALL), twolevel = derivative(&slab, CKPT_TWOLEVEL);
  const double difference = (objective(&slab, 1 + 1e-5) - objective(&slab, 1 - 1e-5)) / 2e-5;
  if (slab.rank == 0)
    printf("taped %.17g, two-level %.17g, finite difference %.10g\n", taped, twolevel, difference);
  free(memory);
  MPI_Finalize();
  return !(twolevel == taped && fabs(difference - taped) < 1e-7 * fabs(taped));
}
