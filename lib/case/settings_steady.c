#include "lib/case/settings_steady.h"

#include "lib/case/boundaries/scalar_codes.h"
#include "lib/case/settings_fields.h"

enum { MOST_ITERATIONS = 1000000, MOST_SUBSPACE = 2000 };

static const Choice FLOWS[] = {{"unsteady", false}, {"steady", true}, {NULL, 0}};

bool settings_choose_flow(Settings *settings, FlowChoice flow, Error *error) {
  int steady = flow == FLOW_STEADY;
  if (flow == FLOW_AS_OPTIMIZED && case_file_has(settings->file, "OPTIMIZE", "flow") &&
      !case_value_choice(case_value(settings->file, "OPTIMIZE", "flow"), FLOWS, &steady, error))
    return false;
  settings->goal.steady = steady;
  settings->timeless = steady || flow == FLOW_FROZEN;
  return true;
}

static bool read_count(const Settings *settings, const char *key, int least, int most, int *count,
                       Error *error) {
  int64_t value = 0;
  if (!case_value_count(case_value(settings->file, "STEADY", key), least, most, &value, error))
    return false;
  *count = (int)value;
  return true;
}

bool settings_read_march(const Settings *settings, MarchSizes *march, Error *error) {
  return read_count(settings, "subspace", 2, MOST_SUBSPACE, &march->subspace, error) &&
         read_count(settings, "steps", 1, MOST_ITERATIONS, &march->steps, error);
}

bool settings_read_newton(const Settings *settings, NewtonLimits *limits, Error *error) {
  return case_value_positive(case_value(settings->file, "STEADY", "tolerance"), &limits->tolerance,
                             error) &&
         read_count(settings, "iterations", 0, MOST_ITERATIONS, &limits->iterations, error) &&
         settings_read_march(settings, &limits->march, error);
}

bool settings_refuse_explicit_filter(const Settings *settings, const char *subject, Error *error) {
  return settings->problem.filtering.kind != FILTERING_EXPLICIT ||
         case_file_refuse(settings->file, "GENERAL", "filtering", error,
                          "%s cannot have the explicit filter, which acts once a step and has no "
                          "limit as dt falls; use hpfrt, or none",
                          subject);
}

static bool check_data(const Settings *settings, int index, Error *error) {
  static const char CAUSE[] = "depends on time, so the flow cannot be steady; give its final "
                              "value, or use nekadj orbit if it is periodic";
  const FieldProblem *field = problem_field(&settings->problem, index);
  const FieldKeys *keys = settings_field_keys(settings, index);
  if (field_source_is_unsteady(field))
    return case_file_refuse(settings->file, keys->section, keys->source, error, "it %s", CAUSE);
  const int count = index == FIELD_VELOCITY ? settings->problem.boundary_count
                                            : settings->codes[index - 1].piece_count;
  for (int b = 0; b < count; b++)
    if (field->boundaries[b].value.unsteady)
      return case_file_refuse(settings->file, keys->boundary_section,
                              index == FIELD_VELOCITY ? settings->boundary_names[b].name : NULL,
                              error, "a boundary condition of the %s %s", field->name, CAUSE);
  return true;
}

static bool reads_state(const Settings *settings, const Term *term) {
  bool reads = false;
  for (int c = COLUMN_PRESSURE;
       term->integrand.reads && c < column_count(problem_components(&settings->problem)); c++)
    reads |= term->integrand.reads[c];
  return reads;
}

static bool check_term(const Settings *settings, int index, Error *error) {
  const Term *term = &settings->goal.terms[index];
  const char *section = settings->term_sources[index].section;
  if (term->type && term->type->relative)
    return case_file_refuse(
        settings->file, section, "type", error,
        "%s divides by the initial energy, and a steady flow has no start; use type = energy",
        term->type->name);
  return term->timing != AT_START || !reads_state(settings, term) ||
         case_file_refuse(settings->file, section, "at", error,
                          "a steady flow has no start; leave 'at' out");
}

static bool check_goal(const Settings *settings, Error *error) {
  const Goal *goal = &settings->goal;
  for (int i = 0; i < goal->term_count; i++)
    if (!check_term(settings, i, error)) return false;
  for (const Control *control = goal->controls; control < goal->controls + goal->control_count;
       control++)
    if (control->signal || control->type->reaches == REACHES_INITIAL)
      return case_file_refuse(settings->file, "ADJOINT", "controls", error,
                              "'%s' is no control of a steady flow, which has %s", control->name,
                              control->signal ? "no signals in time" : "forgotten its start");
  return true;
}

bool settings_read_steady(Settings *settings, Error *error) {
  if (!settings->goal.steady) return true;
  for (int i = 0; i < problem_field_count(&settings->problem); i++)
    if (!check_data(settings, i, error)) return false;
  return settings_read_newton(settings, &settings->newton, error) &&
         settings_refuse_explicit_filter(settings, "a steady flow", error) &&
         (!settings->has_objective || check_goal(settings, error));
}
