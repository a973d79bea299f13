// [GENERAL]: the filter.
#include <math.h>

#include "lib/case/settings_readers.h"

static const Choice KINDS[] = {{"none", FILTERING_NONE},
                               {"hpfrt", FILTERING_RELAXATION},
                               {"explicit", FILTERING_EXPLICIT},
                               {NULL, 0}};

// As in Nek5000, a cutoff ratio this close to 1 turns the filter off.
static const double NEARLY_ONE = 0.01;

static bool read_weight(CaseValue kind, Filtering *filtering, Error *error) {
  const CaseValue weight = case_value(kind.file, "GENERAL", "filterWeight");
  if (!weight.text) return case_value_refuse(kind, error, "needs 'filterWeight' in [GENERAL]");
  if (!case_value_number(weight, &filtering->weight, error)) return false;
  if (filtering->weight < 0) return case_value_refuse(weight, error, "must not be negative");
  return filtering->kind != FILTERING_EXPLICIT || filtering->weight <= 1 ||
         case_value_refuse(weight, error,
                           "must be at most 1 for the explicit filter, where it is the share of "
                           "the top mode that each step takes away");
}

static bool read_cutoff(CaseValue cutoff, int order, int most, int64_t *modes, Error *error) {
  double ratio = 0;
  if (!case_value_positive(cutoff, &ratio, error)) return false;
  if (fabs(1 - ratio) < NEARLY_ONE) return true;
  if (ratio > 1)
    return case_value_refuse(cutoff, error,
                             "must be at most 1: it is the share of the modes that are left alone");
  *modes = (int64_t)fmax(1, round((order + 1) * (1 - ratio)));
  return *modes <= most ||
         case_value_refuse(cutoff, error,
                           "it would filter %d modes, and at order %d this filter takes at most %d",
                           (int)*modes, order, most);
}

bool settings_read_filtering(Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  const CaseValue kind = case_value(file, "GENERAL", "filtering");
  if (case_file_is_dormant(file, "GENERAL", "filtering")) return true;
  int chosen = 0;
  if (!case_value_choice(kind, KINDS, &chosen, error)) return false;
  Filtering filtering = {.kind = (FilteringKind)chosen};
  const CaseValue count = case_value(file, "GENERAL", "filterModes");
  const CaseValue cutoff = case_value(file, "GENERAL", "filterCutoffRatio");
  const int most = filter_most_modes(filtering_shape(filtering).modes, settings->order);
  int64_t modes = 0;
  if (!read_weight(kind, &filtering, error) ||
      !case_value_require_one(kind, count, cutoff, error) ||
      !(count.text ? case_value_count(count, 1, most, &modes, error)
                   : read_cutoff(cutoff, settings->order, most, &modes, error)))
    return false;
  filtering.modes = (int)modes;
  if (filtering.modes > 0 && filtering.weight > 0) settings->problem.filtering = filtering;
  return true;
}
