// [ADJOINT], and the order in which the parts of a goal are read.
#include "io/case/case_terms.h"
#include "lib/case/settings_controls.h"
#include "lib/case/settings_readers.h"

static const Choice METHODS[] = {
    {"discrete", ADJOINT_DISCRETE}, {"continuous", ADJOINT_CONTINUOUS}, {NULL, 0}};

static bool read_method(Settings *settings, Error *error) {
  const CaseValue value = case_value(settings->file, "ADJOINT", "method");
  int method = 0;
  if (!case_value_choice(value, METHODS, &method, error)) return false;
  settings->goal.method = (AdjointMethod)method;
  if (method == ADJOINT_DISCRETE) return true;
  if (settings->goal.steady)
    return case_value_refuse(value, error,
                             "a steady flow has only the discrete adjoint; use method = discrete");
  for (int i = 0; i < settings->goal.term_count; i++)
    if (settings->goal.terms[i].timing == AT_END && term_reads_pressure(&settings->goal.terms[i]))
      return case_value_refuse(value, error,
                               "the continuous adjoint has no sound form for the pressure at one "
                               "instant, as in [%s]; use method = discrete",
                               settings->term_sources[i].section);
  if (settings->stepping.substeps)
    return case_file_refuse(settings->file, "ADJOINT", "method", error,
                            "subcycled convection (extrapolation = oifs) has no continuous "
                            "adjoint; use method = discrete");
  return settings->problem.filtering.kind != FILTERING_EXPLICIT ||
         case_value_refuse(value, error,
                           "the continuous adjoint has no sound form for 'filtering = explicit', "
                           "which has no limit as dt falls; use method = discrete, or hpfrt");
}

// Without an objective [ADJOINT] has no effect, but must still make sense.
bool settings_read_gradient(Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  settings->has_objective = case_file_has(file, "OBJECTIVE", NULL);
  const char *term = case_file_section(file, TERM_PREFIX, 0);
  if (term && !settings->has_objective)
    return case_file_refuse(file, term, case_file_key(file, term, 0), error,
                            "the term '%s' is unused, as the case has no [OBJECTIVE]",
                            case_term_name(file, 0));
  if (!settings->has_objective && !case_file_has(file, "ADJOINT", NULL)) return true;
  return settings_follow_fluid(settings, error) &&
         (!settings->has_objective || settings_read_objective(settings, error)) &&
         read_method(settings, error) && settings_read_controls(settings, error) &&
         settings_read_bounds(settings, error);
}
