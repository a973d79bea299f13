// The problem of stencil.c with its state on one GPU. The region's two copy functions are all that
// the library needs to know of the device.
#include <cmath>
#include <cstdio>
#include <cuda_runtime.h>
#include <nekadj/checkpoint.h>
#include <numeric>
#include <vector>

constexpr int SIDE = 32, POINTS = SIDE * SIDE * SIDE, STEPS = 100, BLOCK = 256;
constexpr size_t BYTES = POINTS * sizeof(double);
constexpr double DT = 0.02;

using HostField = std::vector<double>;

struct Grid {
  double *u, *adjoint, *scratch;
};

// next = field + DT (laplacian + 1 - cubic u^2) field
__global__ void apply_stencil(const double *field, const double *u, double cubic, double *next) {
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  double laplacian = -6 * field[i];
  for (int pitch = 1; pitch < POINTS; pitch *= SIDE) {
    const int at = i / pitch % SIDE;
    const double *line = field + i - at * pitch;
    laplacian += line[(at + 1) % SIDE * pitch] + line[(at + SIDE - 1) % SIDE * pitch];
  }
  next[i] = field[i] + DT * (laplacian + (1 - cubic * u[i] * u[i]) * field[i]);
}

// Returns once the work is queued.
static int update(const Grid *grid, double *field, double cubic) {
  apply_stencil<<<POINTS / BLOCK, BLOCK>>>(field, grid->u, cubic, grid->scratch);
  cudaMemcpyAsync(field, grid->scratch, BYTES, cudaMemcpyDeviceToDevice);
  return cudaGetLastError();
}

static int step(void *context, int64_t, bool) {
  const Grid *grid = static_cast<Grid *>(context);
  return update(grid, grid->u, 1);
}

static int reverse(void *context, int64_t) {
  const Grid *grid = static_cast<Grid *>(context);
  return update(grid, grid->adjoint, 3);
}

// cudaMemcpy waits for the default stream. A solver with streams of its own synchronizes them here.
static int to_host(void *data, size_t offset, size_t bytes, void *host) {
  return cudaMemcpy(host, static_cast<char *>(data) + offset, bytes, cudaMemcpyDeviceToHost);
}

static int from_host(void *data, size_t offset, size_t bytes, const void *host) {
  return cudaMemcpy(static_cast<char *>(data) + offset, host, bytes, cudaMemcpyHostToDevice);
}

static HostField set_initial(const Grid *grid, double scale) {
  HostField u(POINTS);
  for (int i = 0; i < POINTS; i++) u[i] = scale * (0.2 + std::sin(0.37 * i));
  from_host(grid->u, 0, BYTES, u.data());
  return u;
}

static HostField fetch(double *field) {
  HostField copy(POINTS, NAN);
  to_host(field, 0, BYTES, copy.data());
  return copy;
}

static double dot(const HostField &a, const HostField &b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

static double objective(Grid *grid, double scale) {
  set_initial(grid, scale);
  for (int n = 0; n < STEPS; n++) step(grid, n, false);
  const HostField u = fetch(grid->u);
  return dot(u, u) / 2;
}

// Returns dJ/dscale, or NaN.
static double derivative(Grid *grid, ckpt_strategy strategy) {
  ckpt_options options = ckpt_default_options();
  options.strategy = strategy;
  options.snapshots = 5;
  options.directory = "stencil-cuda-checkpoints";
  ckpt_callbacks callbacks = {};
  callbacks.context = grid;
  callbacks.step = step;
  callbacks.reverse = reverse;
  const unsigned usage = CKPT_STEP_READS | CKPT_STEP_WRITES | CKPT_ADJOINT_READS_BEFORE;
  const ckpt_region u = {"u", grid->u, BYTES, usage, to_host, from_host};

  const HostField initial = set_initial(grid, 1);
  ckpt_handle *handle;
  ckpt_status status = ckpt_create(&options, &callbacks, &handle);
  if (!status) status = ckpt_add_region(handle, &u);
  if (!status) status = ckpt_forward(handle, STEPS);
  cudaMemcpy(grid->adjoint, grid->u, BYTES, cudaMemcpyDeviceToDevice);
  if (!status) status = ckpt_reverse(handle);
  if (status) std::fprintf(stderr, "%s\n", ckpt_message(handle));
  ckpt_destroy(&handle);
  return status ? NAN : dot(fetch(grid->adjoint), initial);
}

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::puts("skipped: there is no GPU");
    return 77;
  }
  double *memory;
  if (cudaMalloc(&memory, 3 * BYTES) != cudaSuccess) return 1;
  Grid grid = {memory, memory + POINTS, memory + 2 * POINTS};
  const double taped = derivative(&grid, CKPT_ALL), twolevel = derivative(&grid, CKPT_TWOLEVEL);
  const double difference = (objective(&grid, 1 + 1e-5) - objective(&grid, 1 - 1e-5)) / 2e-5;
  std::printf("taped %.17g, two-level %.17g, finite difference %.10g\n", taped, twolevel,
              difference);
  cudaFree(memory);
  return !(twolevel == taped && std::fabs(difference - taped) < 1e-7 * std::fabs(taped));
}
