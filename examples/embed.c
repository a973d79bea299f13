// Embeds the solver in an MPI program: the ranks form two groups, and each finds on its own
// communicator, by Newton's method, the speed of the lid that gives a cavity some final energy.
//
//   mpirun -n 4 ./embed
#include <math.h>
#include <nekadj/nekadj.h>
#include <stdio.h>

static const char CASE[] = "[GENERAL]\n dt = 0.005\n numSteps = 40\n"
                           "[PARAMETERS]\n lidSpeed = 1\n"
                           "[MESH]\n elements = 3, 3\n"
                           "[VELOCITY]\n viscosity = 0.02\n"
                           "[BOUNDARY]\n ymax = velocity(lidSpeed*4*x*(1 - x), 0)\n"
                           "[OBJECTIVE]\n type = energy\n"
                           "[ADJOINT]\n controls = lidSpeed\n";

static nekadj_status find_speed(nekadj_case *flow, double wanted, double *speed, double *energy) {
  const nekadj_array control = {.name = "lidSpeed", .values = speed};
  for (int iteration = 0; iteration < 20; iteration++) {
    nekadj_result *result = NULL;
    const nekadj_status status = nekadj_gradient(flow, 1, &control, NULL, &result);
    if (status) return status;
    *energy = nekadj_find(result, "objective")->values[0];
    const double slope = nekadj_find(result, "gradient/lidSpeed")->values[0];
    nekadj_free(&result);
    if (fabs(*energy - wanted) < 1e-12) break;
    *speed -= (*energy - wanted) / slope;
  }
  return NEKADJ_OK;
}

int main(int argc, char **argv) {
  int rank = 0, provided = 0;
  // Checkpoints are written by a thread, which never calls MPI.
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int group = rank % 2;
  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, group, rank, &comm);

  double speed = 1, energy = 0;
  nekadj_case *flow = nekadj_create(comm);
  nekadj_status status = nekadj_open_text(flow, CASE, "cavity", 0, NULL);
  if (!status) status = find_speed(flow, 0.005 * (1 + group), &speed, &energy);
  if (rank < 2 && status) fprintf(stderr, "group %d: %s\n", group, nekadj_message(flow));
  if (rank < 2 && !status)
    printf("group %d: a lid at %.8f gives an energy of %.10f\n", group, speed, energy);
  nekadj_destroy(&flow);

  MPI_Comm_free(&comm);
  MPI_Finalize();
  return (int)status;
}
