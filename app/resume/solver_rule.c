#include "app/resume/solver_rule.h"

#include <string.h>

#include "app/json.h"
#include "app/resume/folder.h"
#include "app/resume/search_files.h"
#include "base/parallel.h"
#include "lib/case/case_simulation.h"

typedef enum { BEGAN_NEVER, BEGAN_DIRECT, BEGAN_ITERATIVE } Beginning;

// Version 0.1.0 named no solver, and had no planar one. A record that cannot be read is for
// folder_open to report.
static Beginning find_beginning(const char *folder) {
  Record record;
  Error ignored;
  const Path latest = folder_latest(folder);
  if (!record_read(latest.text, &record, &ignored)) return BEGAN_NEVER;
  const bool direct = strcmp(json_text_at(record.identity, "solver"), PLANAR_SOLVER.name) == 0;
  json_decref(record.identity);
  if (record.abandoned && !search_files_have_state(latest.text)) return BEGAN_NEVER;
  return direct ? BEGAN_DIRECT : BEGAN_ITERATIVE;
}

void solver_rule_settle(MPI_Comm comm, const Options *options, Settings *settings) {
  const Discretization discretization = settings_discretization(settings);
  if (settings->solver || discretization_solver(&discretization) != &PLANAR_SOLVER) return;
  int beginning = BEGAN_NEVER;
  if (options->resume && parallel_rank(comm) == 0) beginning = find_beginning(options->folder);
  MPI_Bcast(&beginning, 1, MPI_INT, 0, comm);
  if (beginning == BEGAN_ITERATIVE) settings->solver = &ITERATIVE_SOLVER;
  if (beginning == BEGAN_NEVER) simulation_fit_solver(comm, settings);
}
