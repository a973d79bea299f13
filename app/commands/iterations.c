#include "app/commands/iterations.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "app/json.h"
#include "app/resume/search_files.h"
#include "io/text/text.h"
#include "lib/case/settings_controls.h"

static double control_value(const Run *run, int control) {
  return settings_control_value(run->job->settings, run->gradient->design, control);
}

static bool is_taken(const Goal *goal, const char *name) {
  static const char *const COLUMNS[] = {"iteration", "objective", "gradient_norm", "step",
                                        "evaluations"};
  bool taken = false;
  for (size_t i = 0; i < sizeof COLUMNS / sizeof *COLUMNS; i++)
    taken |= text_equal(name, COLUMNS[i]);
  for (int i = 0; i < goal->control_count; i++)
    taken |= control_is_number(&goal->controls[i]) && text_equal(name, goal->controls[i].name);
  return taken;
}

// The controls that are numbers, and then the named terms, each after a comma: by value, or without
// the terms' values by name. NULL without memory.
static const char *more_columns(Pool *pool, const Run *run, const double *terms) {
  const Goal *goal = &run->gradient->design->goal;
  const char *text = "";
  for (int i = 0; text && i < goal->control_count; i++)
    if (control_is_number(&goal->controls[i]))
      text = terms ? pool_format(pool, "%s," TABLE_REAL, text, control_value(run, i))
                   : pool_format(pool, "%s,%s", text, goal->controls[i].name);
  for (int i = 0; text && i + 1 < goal->term_count; i++)
    text = terms ? pool_format(pool, "%s," TABLE_REAL, text, terms[i])
                 : pool_format(pool, "%s,%s%s", text,
                               is_taken(goal, goal->terms[i].name) ? "term_" : "",
                               goal->terms[i].name);
  return text;
}

typedef struct {
  int64_t last, kept;
} Cut;

static bool keep_row(void *context, const char *row) {
  Cut *cut = context;
  const bool kept = strtoll(row, NULL, 10) <= cut->last;
  cut->kept += kept;
  return kept;
}

bool iterations_open(const Run *run, int64_t last, Table **table, Error *error) {
  Pool pool = {0};
  Cut cut = {.last = last};
  const char *names = more_columns(&pool, run, NULL);
  const char *header = pool_format(&pool, "iteration,objective,gradient_norm,step,evaluations%s",
                                   names ? names : "");
  const bool opened = pool_check(&pool, error) &&
                      (!run->folder.is_writer ||
                       table_continue(folder_file(&run->folder, OPTIMIZER_TABLE).text, header,
                                      (TableFilter){keep_row, &cut}, table, error));
  pool_free(&pool);
  if (opened && run->folder.is_writer)
    tables_warn_of_lost_rows(run->job->log, OPTIMIZER_TABLE, last + 1 - cut.kept);
  log_line(run->job->log, "%9s %20s %13s %9s %11s", "iteration", "objective", "gradient norm",
           "step", "evaluations");
  return error_agree(run->job->comm, opened, error);
}

bool iterations_add(const Run *run, Search *search, Table *table, Error *error) {
  if (!search_apply_best(search, error)) return false;
  const LbfgsProgress *progress = search->lbfgs->progress;
  const double objective = search->sign * progress->value, norm = search_gradient_norm(search);
  log_line(run->job->log, "%9" PRId64 " %20.12e %13.3e %9.3g %11" PRId64, progress->iteration,
           objective, norm, progress->step, progress->evaluations);
  Pool pool = {0};
  const char *numbers = more_columns(&pool, run, search_terms(search));
  if (table && numbers)
    table_row(table, "%" PRId64 "," TABLE_REAL "," TABLE_REAL "," TABLE_REAL ",%" PRId64 "%s",
              progress->iteration, objective, norm, progress->step, progress->evaluations, numbers);
  table_sync(table);
  const bool added = pool_agree(&pool, run->job->comm, error);
  pool_free(&pool);
  return added;
}

// JSON has no infinity, so an open end is left out.
static void add_range(json_t *root, const char *group, const char *name, Range range) {
  if (!isfinite(range.lowest) && !isfinite(range.highest)) return;
  json_t *ends = json_section(json_section(root, group), name);
  json_set_real(ends, "lowest", range.lowest);
  json_set_real(ends, "highest", range.highest);
}

static void add_limits(json_t *root, const Goal *goal, const Formulation *formulation) {
  for (int i = 0; formulation->bounds && i < goal->control_count; i++)
    add_range(root, "bounds", goal->controls[i].name, formulation->bounds[i]);
  for (int i = 0; i < formulation->constraint_count; i++)
    add_range(root, "constraints", goal->terms[formulation->constrained[i]].name,
              formulation->limits[i]);
}

void iterations_summarize(Run *run, const Search *search, const char *stop) {
  const LbfgsProgress *progress = search->lbfgs->progress;
  const Goal *goal = &run->gradient->design->goal;
  json_t *root = json_section(run->summary.root, "optimize");
  json_set_text(root, "goal", search->sign < 0 ? "maximize" : "minimize");
  if (stop) json_set_text(root, "stop", stop);
  json_set_count(root, "iterations", progress->iteration);
  json_set_count(root, "evaluations", progress->evaluations);
  json_set_real(root, "first_objective", search->sign * progress->first_value);
  json_set_real(root, "objective", search->sign * progress->value);
  json_set_real(root, "gradient_norm", search_gradient_norm(search));
  json_set_real(root, "gradient_reduction", search_reduction(search));
  add_limits(root, goal, &run->job->settings->formulation);
  for (int i = 0; i < goal->control_count; i++)
    if (control_is_number(&goal->controls[i]))
      json_set_real(json_section(root, "controls"), goal->controls[i].name, control_value(run, i));
  for (const Control *control = goal->controls; control < goal->controls + goal->control_count;
       control++)
    if (control->signal)
      json_set_reals(json_section(root, "signals"), control->name, control->signal->knots.count,
                     control->signal->values);
}
