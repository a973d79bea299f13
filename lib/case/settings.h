// A case file, turned into the plain structs that the solver and its adjoint take. The program
// reads the settings once, and gives them to its command; the library keeps them with its case.
#ifndef NEKADJ_LIB_CASE_SETTINGS_H
#define NEKADJ_LIB_CASE_SETTINGS_H

#include <nekadj/checkpoint.h>

#include "adjoint/controls/goal.h"
#include "adjoint/newton/newton.h"
#include "adjoint/optimize/formulation.h"
#include "base/log.h"
#include "base/pool.h"
#include "io/case/case_file.h"
#include "io/fields/field_name.h"
#include "lib/discretization.h"

// When to write fields along the way. All are zero for never.
typedef struct {
  int64_t every_steps;
  double every_time;
  double every_seconds; // on the wall clock
} WriteRule;

enum { BY_CODE = -1 };

typedef struct {
  int count;
  const int *numbers;       // BY_CODE where the name is a code of the scalars
  const char *const *names; // in history.csv
} BoundaryList;

// What [OUTPUT] asks for.
typedef struct {
  bool hdf5, nek;    // the formats of the fields
  bool nek_single;   // its precision
  const char *stem;  // the case's name
  bool vorticity, q; // the derived fields
  bool averages;
  double average_from;
  int probe_count;
  const double *probes; // [probe][3]; z is zero in 2D
  BoundaryList forces, fluxes;
} OutputRule;

// Where one of the goal's terms came from.
typedef struct {
  const char *section;
  const char *table;    // the path of its record, or NULL
  const char *gaps;     // in words, what that table lacks, or NULL
  const char *misnamed; // a warning of one of its columns, or NULL
} TermSource;

// Whether a command takes the case's steady flow, in place of its run; or only its initial field.
typedef enum { FLOW_UNSTEADY, FLOW_STEADY, FLOW_AS_OPTIMIZED, FLOW_FROZEN } FlowChoice;

typedef struct {
  Pool pool;
  CaseFile *file; // for messages about a key, and the record of the case as it was run
  int order;
  int dimension;
  const char *mesh_path;       // NULL for a box
  InputMesh *input;            // with a mesh file; its elements are on rank 0 alone
  Box box;                     // without one
  VectorFunction map;          // zeroed if the mesh stays as it is
  VectorFunction stretch;      // through which controls move a box's edges, or the layers' ends
  VectorFunction displacement; // a stored field, or zeroed
  bool displaced;              // see Discretization
  bool keeps_pencils;          // likewise
  bool carries_fields;         // stored fields may be from this mesh in another shape
  const Label *boundary_names; // by the mesh's boundary numbers
  const SolverMethods *solver; // NULL for `auto`
  Problem problem;             // simulation_from_case reads the fields that files give
  struct Fields *fields;       // the problem's scalars, and the keys of every field
  struct ScalarCodes *codes;   // [scalar]
  bool inseparable;            // see Discretization
  bool timeless;               // the command takes no run, so the case needs no step and no end
  Stepping stepping;
  FieldName start;              // if it has a path, it stands in for the initial values
  bool start_skips_temperature; // its letters leave out T
  WriteRule write;
  OutputRule output;
  bool has_objective;
  Goal goal;                // it says whether the flow is steady, even with no objective
  NewtonLimits newton;      // if so
  TermSource *term_sources; // [term]
  Formulation formulation;  // its bounds and constraints
  struct Numbers *numbers;  // what the goal's controls shift, or NULL
  ckpt_options checkpoint;  // directory is NULL unless the case names one
  double wall_seconds;      // 0: no limit
} Settings;

// Reads a case and its mesh on rank 0, and gives every rank the settings. Each override is
// "SECTION.key=value". Collective.
bool settings_read(MPI_Comm comm, const char *path, int override_count,
                   const char *const *overrides, FlowChoice flow, Log *log, Settings **settings,
                   Error *error);

// Does the same from a file that every rank has parsed, which it takes over even if it fails.
// Collective.
bool settings_take(MPI_Comm comm, CaseFile **file, FlowChoice flow, Log *log, Settings **settings,
                   Error *error);

// The same on one process, which needs no MPI.
bool settings_create(CaseFile **file, Settings **settings, Error *error);

// Returns the number of elements, before the mesh is built. Not collective.
double settings_element_count(const Settings *settings);

// Returns the mesh, its order and the solver, as the core takes them. Not collective.
Discretization settings_discretization(const Settings *settings);

// Readies the settings for a command that changes the controls, which may then bend a box. Not
// collective.
bool settings_expect_changes(Settings *settings, Error *error);

// Returns the steps of a run whose every step is as long as dt, or a negative number if only the
// run can tell.
int64_t settings_fewest_steps(const Settings *settings);

// Returns the time at which a run ends, or infinity if only the run can tell.
double settings_end_time(const Stepping *stepping);

// Frees the settings, which may be NULL, and their case file.
void settings_destroy(Settings **settings);

#endif
