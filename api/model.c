#include "api/model.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"
#include "io/system/files.h"
#include "lib/case/settings_controls.h"
#include "lib/output/warnings.h"

static bool copy_source(Model *model, CaseSource source, Error *error) {
  Pool *pool = &model->pool;
  Path here = {""};
  if (source.path[0] != '/' && !getcwd(here.text, sizeof here.text))
    return error_set(error, ERROR_INPUT, "cannot find the current folder: %s", strerror(errno));
  const char **overrides = pool_take(pool, source.override_count, sizeof *overrides);
  for (int i = 0; overrides && i < source.override_count; i++)
    overrides[i] = pool_format(pool, "%s", source.overrides[i]);
  model->source =
      (CaseSource){pool_format(pool, "%s%s%s", here.text, here.text[0] ? "/" : "", source.path),
                   source.text, source.override_count, overrides};
  if (source.text.bytes) model->source.text.bytes = pool_format(pool, "%s", source.text.bytes);
  return pool_check(pool, error);
}

static bool parse(const Model *model, MPI_Comm comm, const char *path, CaseFile **file,
                  Error *error) {
  const CaseSource *source = &model->source;
  return case_file_parse_together(comm, path, source->text, source->override_count,
                                  source->overrides, file, error);
}

// A case with no objective has its controls too, as a call may bring one.
static bool read_settings(MPI_Comm comm, CaseFile **file, bool steady, Log *log,
                          Settings **settings, Error *error) {
  if (!settings_take(comm, file, steady ? FLOW_STEADY : FLOW_UNSTEADY, log, settings, error))
    return false;
  simulation_fit_solver(comm, *settings);
  const Discretization discretization = settings_discretization(*settings);
  (*settings)->keeps_pencils = discretization_solver(&discretization)->suits_box != NULL;
  if (error_agree(comm, settings_read_controls(*settings, error), error)) return true;
  settings_destroy(settings);
  return false;
}

static void adopt(Model *model, Settings *settings) {
  model->settings = settings;
  model->method = settings->goal.method;
  model->displaced = settings->displaced;
  model->elements = settings_element_count(settings);
}

static bool has_end(const CaseFile *file) {
  static const char *const KEYS[] = {"numSteps", "endTime", "steadyTol", "stopAt"};
  for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS; i++)
    if (case_file_has(file, "GENERAL", KEYS[i])) return true;
  return false;
}

bool model_open(Model *model, Team *team, CaseSource source, Log *log, Error *error) {
  MPI_Comm comm = team->all;
  CaseFile *file = NULL;
  Settings *settings = NULL;
  if (!error_agree(comm, copy_source(model, source, error), error) ||
      (!source.text.bytes &&
       !case_file_load(comm, source.path, &model->pool, &model->source.text, error)) ||
      !parse(model, comm, source.path, &file, error) ||
      !read_settings(comm, &file, !has_end(file), log, &settings, error))
    return false;
  adopt(model, settings);
  if (!settings->goal.steady) warnings_note_ignored_stops(settings, log);
  team_choose(team, simulation_usable_ranks(settings, parallel_size(comm)));
  return true;
}

bool model_switch(Model *model, const Team *team, bool steady, Error *error) {
  CaseFile *file = NULL;
  Settings *settings = NULL;
  if (!parse(model, team->all, model->source.path, &file, error) ||
      !read_settings(team->all, &file, steady, &(Log){0}, &settings, error))
    return false;
  if (settings_element_count(settings) != model->elements) {
    error_set(error, ERROR_INPUT, "%s has changed since the case was opened", settings->mesh_path);
    settings_destroy(&settings);
    return false;
  }
  model_drop_simulation(model);
  settings_destroy(&model->settings);
  adopt(model, settings);
  return true;
}

static bool suits(const Model *model) {
  const Discretization wanted = settings_discretization(model->settings);
  return model->built && model->simulation.solver == discretization_solver(&wanted) &&
         (!wanted.deformable || model->simulation.total_displacement);
}

bool model_choose(Model *model, MPI_Comm active, ControlChoice choice, Error *error) {
  Settings *settings = model->settings;
  Simulation *simulation = &model->simulation;
  pool_free(&model->controls);
  settings->goal.method = choice.method;
  settings->displaced = model->displaced;
  const bool chosen =
      settings_add_controls(settings, &model->controls, choice.count, choice.names, error) &&
      (!choice.bends || settings_expect_changes(settings, error));
  if (!error_agree(active, chosen, error)) return false;
  if (suits(model)) return true;
  model_drop_simulation(model);
  model->built = simulation_from_case(simulation, &model->goal, active, settings, error) &&
                 points_init(&model->points, &simulation->pool, simulation->space, error);
  if (!model->built) model_drop_simulation(model);
  return model->built;
}

bool model_has_straight_axes(const Model *model) {
  const Settings *settings = model->settings;
  return !model->displaced && !settings->map.evaluate &&
         (!settings->input || settings->input->outline.extrusion.layers > 0);
}

void model_drop_simulation(Model *model) {
  simulation_free(&model->simulation);
  model->built = false;
}

void model_free(Model *model) {
  model_drop_simulation(model);
  settings_destroy(&model->settings);
  pool_free(&model->controls);
  pool_free(&model->pool);
  *model = (Model){0};
}
