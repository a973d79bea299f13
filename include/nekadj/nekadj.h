/* nekadj as a library: runs a case inside your own program, with arrays in and gradients out.
 *
 * This takes the gradient of a case twice, the second time from a weaker initial field:
 *
 *   nekadj_case *flow = nekadj_create(MPI_COMM_WORLD);
 *   nekadj_result *about = NULL, *result = NULL;
 *   if (nekadj_open(flow, "cavity.par", 0, NULL) || nekadj_describe(flow, &about) ||
 *       nekadj_gradient(flow, 0, NULL, NULL, &result))
 *     fail(nekadj_message(flow));
 *   printf("J = %g\n", nekadj_find(result, "objective")->values[0]);
 *   nekadj_free(&result);
 *
 *   nekadj_array initial = *nekadj_find(about, "initial/velocity");
 *   for (size_t i = 0; i < 3 * initial.shape[0]; i++) weaker[i] = 0.9 * initial.values[i];
 *   initial.name = "initial";
 *   initial.values = weaker;
 *   if (nekadj_gradient(flow, 1, &initial, NULL, &result)) fail(nekadj_message(flow));
 *   const nekadj_array *by_initial = nekadj_find(result, "gradient/initial");
 *   ...
 *   nekadj_free(&result);
 *   nekadj_free(&about);
 *   nekadj_destroy(&flow);
 *
 * Fields. A field has a row for each of the P points of this rank's elements, as fields.h5 has: a
 * vector is P x 3, and a scalar has P values. Elements that meet each have a copy of their common
 * nodes. Where the copies that you give differ, their mean by mass is taken.
 *
 * Controls. A call takes a list of arrays, each named after a control, which hold for that call
 * alone. A parameter, `viscosity`, `conductivity`, a signal, `initial`, `initialTemperature`,
 * `initialScalar01` and so on replace the case's values. `force`, `boundary`, `source` and `shape`
 * are added to the case's. A gradient is by those that [ADJOINT] lists, and by those of the call.
 *
 * Results. A result is a list of named arrays, which is yours until nekadj_free. Fields are spread
 * over the ranks, and every rank has all else.
 *
 * Errors. A function that returns a status is collective: every rank of the communicator calls it,
 * with the same names and numbers, and gets the same status and message. After a failure there is
 * no result, and the case can be used again.
 *
 * The library prints nothing, never exits, and writes only checkpoints: to [CHECKPOINT] directory,
 * or else to a folder under TMPDIR that goes with the case. It leaves your locale, your
 * floating-point environment and OpenBLAS's thread count as it finds them. Any number of cases may
 * be open, but only one thread may be inside the library at a time. */
#ifndef NEKADJ_NEKADJ_H
#define NEKADJ_NEKADJ_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct nekadj_case nekadj_case;
typedef struct nekadj_result nekadj_result;

/* The two errors have the program's exit codes. */
typedef enum {
  NEKADJ_OK = 0,
  NEKADJ_ERROR_RUN = 1,   /* the flow blew up, a search failed, or the memory or the disk did */
  NEKADJ_ERROR_INPUT = 2, /* the case or an argument is wrong */
  NEKADJ_STOPPED = 3      /* by a callback of yours, on some rank */
} nekadj_status;

/* Doubles in row-major order. A number is {"Re", 0, {0}, &reynolds}. */
typedef struct {
  const char *name;
  int dimensions;  /* 0 for a number, 1 for a list, 2 for a table */
  size_t shape[2]; /* the lengths of as many dimensions */
  const double *values;
} nekadj_array;

/* An objective of your own, in place of the case's: a function of the last state, or its sum over
 * the states of a run. */
typedef struct {
  /* Called on every rank, once for each state that counts; a gradient takes them last first.
   * `fields` has P rows: the velocity's three components, and then each scalar. The function sets
   * `value`, the same on every rank, and unless `gradient` is NULL fills in its L2 gradient, which
   * has the shape of `fields` and starts as zeros. It returns 0, or else stops the call. It may
   * call nekadj_project, nekadj_differentiate and nekadj_interpolate. */
  int (*function)(void *context, int64_t step, double time, const double *fields, double *value,
                  double *gradient);
  void *context;
  bool summed;
  /* Of a sum: the steps whose states count, where 0 is the initial one. NULL for 1 to the last. */
  size_t step_count;
  const int64_t *steps;
} nekadj_objective;

/* Returns the release, such as "0.1.0". */
const char *nekadj_version(void);

/* ---- Cases ---- */

/* Returns a case that is not open yet, or NULL if there is no memory. It will work on a duplicate
 * of the communicator. Ranks that the mesh cannot feed have no points, and sleep. Not collective.
 */
nekadj_case *nekadj_create(MPI_Comm comm);

/* Reads a case file, and sets its flow up. Each override is "SECTION.key=value", as for --set. */
nekadj_status nekadj_open(nekadj_case *flow, const char *path, int override_count,
                          const char *const *overrides);

/* The same from a text. The path serves only for messages, and as the start of relative paths. */
nekadj_status nekadj_open_text(nekadj_case *flow, const char *text, const char *path,
                               int override_count, const char *const *overrides);

/* Frees a case, which may be NULL, and clears the pointer. Collective, and before MPI_Finalize. */
void nekadj_destroy(nekadj_case **flow);

/* Returns the cause of the latest failure, in the program's words. It lasts until the next call. */
const char *nekadj_message(const nekadj_case *flow);

/* Has this rank's notes, lines of progress and warnings passed to a function, one line a call.
 * Every rank has the same to say, so one is enough. NULL drops them, as at first. */
void nekadj_set_log(nekadj_case *flow, void (*log)(void *context, bool warning, const char *line),
                    void *context);

/* Has a function asked, after every step, whether to stop the call. One rank's word stops all. */
void nekadj_set_stop(nekadj_case *flow, bool (*should_stop)(void *context), void *context);

/* Gives the case as it is written:
 *   dimension, order
 *   mesh/points, mesh/mass   P x 3 and P; the sum of mass times f is the integral of f
 *   mesh/elements            for each point, the place of its element in fields.h5
 *   initial/FIELD            the velocity, and then each scalar
 *   values/CONTROL           of each control there is, what a call would give to change nothing
 *   controls/CONTROL         1 for each that [ADJOINT] lists
 *   knots/SIGNAL             the times of its values */
nekadj_status nekadj_describe(nekadj_case *flow, nekadj_result **result);

/* ---- Runs ----
 *
 * Each takes `count` controls, and an objective that may be NULL for the case's. If a control moves
 * the mesh, the result has its own mesh/points and mesh/mass; gradients stay in the L2 product of
 * the case's mesh. */

/* Runs the flow. Gives final/FIELD, mean/FIELD and history/COLUMN, as the output folder has them,
 * and with an objective `objective` and terms/NAME. */
nekadj_status nekadj_run(nekadj_case *flow, int count, const nekadj_array *controls,
                         const nekadj_objective *objective, nekadj_result **result);

/* Does the same, and runs the adjoint back. Adds gradient/CONTROL, and the seconds/forward and
 * seconds/reverse that the two sweeps took. */
nekadj_status nekadj_gradient(nekadj_case *flow, int count, const nekadj_array *controls,
                              const nekadj_objective *objective, nekadj_result **result);

/* Runs the flow, and its linearization along a direction: a change of some controls. Adds
 * tangent/FIELD, the derivative of each final field, and `derivative`, that of the objective. */
nekadj_status nekadj_tangent(nekadj_case *flow, int count, const nekadj_array *controls,
                             const nekadj_objective *objective, int direction_count,
                             const nekadj_array *direction, nekadj_result **result);

/* Finds a steady flow from the initial field, as [STEADY] says. Gives final/FIELD, history/COLUMN
 * with one row, `residual` and `iterations`; and with an objective, its value and its gradient. */
nekadj_status nekadj_steady(nekadj_case *flow, int count, const nekadj_array *controls,
                            const nekadj_objective *objective, nekadj_result **result);

/* Finds the eigenmodes of the initial field, as [MODES] says. Gives the fields under modes/, and
 * `base_residual`, `horizon`, `eigenvalues`, `multipliers` and `residuals`; the last three also
 * with adjoint_ in front. A complex number is a row of two. */
nekadj_status nekadj_eigen(nekadj_case *flow, int count, const nekadj_array *controls,
                           nekadj_result **result);

/* Finds its disturbances that grow the most. Gives the fields under modes/, and `base_residual`,
 * `horizon`, `growths` and `residuals`. */
nekadj_status nekadj_growth(nekadj_case *flow, int count, const nekadj_array *controls,
                            nekadj_result **result);

/* ---- Fields ----
 *
 * Each gives its answer as `values`. */

/* Projects a change of the control that it is named after onto the changes that a search may make:
 * for `initial`, those that are continuous, divergence-free and zero where the velocity is given.
 * Also gives the P `weights` of the control's inner product, in which this is orthogonal. */
nekadj_status nekadj_project(nekadj_case *flow, const nekadj_array *change, nekadj_result **result);

/* Differentiates a field of C columns along x, y and z, element by element, into P x 3 C. The
 * adjoint takes P x 3 C back to P x C. */
nekadj_status nekadj_differentiate(nekadj_case *flow, const nekadj_array *field, bool adjoint,
                                   nekadj_result **result);

/* Evaluates a field of C columns at N x 3 points, which every rank gives, into N x C. The adjoint
 * takes N x C weights to the L2 gradient of their product with those values. */
nekadj_status nekadj_interpolate(nekadj_case *flow, const nekadj_array *points,
                                 const nekadj_array *field, bool adjoint, nekadj_result **result);

/* Reads a table of measurements at so many probes, as the objective `tracking` does. Gives `time`,
 * and `velocities`, whose rows have each probe's components in turn, with NaN for a gap. The case
 * serves only for the message: it need not be open, nor MPI running. Not collective. */
nekadj_status nekadj_read_probes(nekadj_case *flow, const char *path, int dimension, int probes,
                                 nekadj_result **result);

/* ---- Results ----
 *
 * None of these is collective. */

/* Returns the array of a name, or NULL if there is none. */
const nekadj_array *nekadj_find(const nekadj_result *result, const char *name);

/* Returns the arrays in turn, from index 0, and NULL after the last. */
const nekadj_array *nekadj_item(const nekadj_result *result, int index);

/* Frees a result, which may be NULL, and clears the pointer. It may outlive its case. */
void nekadj_free(nekadj_result **result);

/* ---- For other languages ---- */

/* As nekadj_create, from a Fortran handle; or with NULL, for this process alone. */
nekadj_case *nekadj_create_from_handle(const MPI_Fint *comm);

/* Starts MPI for a program that does not use it. Returns false if it has been started before, and
 * otherwise wants a call of nekadj_stop_mpi once all cases are destroyed. */
bool nekadj_start_mpi(void);
void nekadj_stop_mpi(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
