#include "lib/case/settings.h"

#include "base/parallel.h"
#include "io/case/case_signals.h"
#include "lib/case/settings_controls.h"
#include "lib/case/settings_fields.h"
#include "sem/mesh/mesh.h"

enum { LOWEST_ORDER = 3 };

static bool read_discretization(Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  int64_t order = 0;
  if (!case_value_count(case_value(file, "GENERAL", "polynomialOrder"), LOWEST_ORDER, MAX_ORDER,
                        &order, error))
    return false;
  settings->order = (int)order;
  return case_value_boolean(case_value(file, "GENERAL", "dealiasing"), &settings->problem.dealias,
                            error);
}

static bool read_solver(Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  int count = 0, chosen = 0;
  while (SOLVERS[count]) count++;
  Choice *choices = pool_take(&settings->pool, count + 2, sizeof *choices);
  if (!choices) return pool_check(&settings->pool, error);
  choices[0] = (Choice){"auto", count};
  for (int i = 0; i < count; i++) choices[i + 1] = (Choice){SOLVERS[i]->name, i};
  if (!case_value_choice(case_value(file, "GENERAL", "solver"), choices, &chosen, error))
    return false;
  settings->solver = SOLVERS[chosen];
  return case_value_positive(case_value(file, "PRESSURE", "residualTol"),
                             &settings->problem.pressure_tolerance, error);
}

static bool read_signals(const Settings *settings, Error *error) {
  const double run[2] = {settings->stepping.start_time, settings_end_time(&settings->stepping)};
  return case_signals_read(settings->file, run, error);
}

static bool read_all(Settings *settings, Error *error) {
  return read_discretization(settings, error) && settings_read_stepping(settings, error) &&
         read_signals(settings, error) && settings_read_mesh(settings, error) &&
         settings_read_boundaries(settings, error) && settings_read_fields(settings, error) &&
         read_solver(settings, error) && settings_read_filtering(settings, error) &&
         settings_read_flow_rate(settings, error) &&
         settings_read_scalar_boundaries(settings, error) &&
         settings_read_output(settings, error) && settings_read_gradient(settings, error) &&
         settings_read_wall_time(settings, error) && settings_read_checkpoint(settings, error) &&
         settings_read_steady(settings, error);
}

// Takes the file over, even if it fails.
static bool begin(CaseFile **file, bool reads, Settings **settings, Error *error) {
  Pool pool = {0};
  *settings = pool_take(&pool, 1, sizeof **settings);
  if (!*settings) {
    case_file_destroy(file);
    return pool_check(&pool, error);
  }
  **settings = (Settings){.pool = pool, .file = *file};
  *file = NULL;
  return settings_open_mesh(*settings, reads, error) &&
         settings_open_start(*settings, reads, error);
}

bool settings_create(CaseFile **file, Settings **settings, Error *error) {
  if (begin(file, true, settings, error) && *settings && read_all(*settings, error)) return true;
  settings_destroy(settings);
  return false;
}

// Collective.
static bool share_mesh(MPI_Comm comm, Pool *pool, InputMesh *input, Error *error) {
  MPI_Bcast(&input->outline, sizeof input->outline, MPI_BYTE, 0, comm);
  const size_t count = input->outline.record_count;
  if (!input->records) input->records = pool_take(pool, count, sizeof *input->records);
  if (!pool_agree(pool, comm, error)) return false;
  MPI_Bcast(input->records, (int)(count * sizeof *input->records), MPI_BYTE, 0, comm);
  return true;
}

// Collective. Tells the others what rank 0 found in the files, and reads the rest.
static bool finish(MPI_Comm comm, FlowChoice flow, Settings *settings, Error *error) {
  if (settings->input && !share_mesh(comm, &settings->pool, settings->input, error)) return false;
  MPI_Bcast(&settings->stepping.start_time, 1, MPI_DOUBLE, 0, comm);
  return error_agree(comm, settings_choose_flow(settings, flow, error) && read_all(settings, error),
                     error);
}

bool settings_take(MPI_Comm comm, CaseFile **file, FlowChoice flow, Log *log, Settings **settings,
                   Error *error) {
  if (!error_agree(comm, begin(file, parallel_rank(comm) == 0, settings, error), error) ||
      !*settings || !finish(comm, flow, *settings, error)) {
    settings_destroy(settings);
    return false;
  }
  case_file_note_ignored((*settings)->file, log);
  case_file_warn_of_nek5000((*settings)->file, log);
  if ((*settings)->has_objective) settings_warn_of_controls(*settings, log);
  for (int i = 0; i < (*settings)->goal.term_count; i++) {
    const TermSource *source = &(*settings)->term_sources[i];
    if (source->gaps)
      log_line(log, "note: the misfit leaves out the gaps of %s (%s)", source->table, source->gaps);
    if (source->misnamed) log_warning(log, "%s", source->misnamed);
  }
  return true;
}

bool settings_read(MPI_Comm comm, const char *path, int override_count,
                   const char *const *overrides, FlowChoice flow, Log *log, Settings **settings,
                   Error *error) {
  *settings = NULL;
  CaseFile *file = NULL;
  return case_file_read(comm, path, override_count, overrides, &file, error) &&
         settings_take(comm, &file, flow, log, settings, error);
}

void settings_destroy(Settings **settings) {
  if (!*settings) return;
  case_file_destroy(&(*settings)->file);
  pool_free(&(*settings)->pool);
  *settings = NULL;
}
