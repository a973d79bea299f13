#include "app/resume/search_limits.h"

#include <string.h>

#include "app/json.h"
#include "app/results/summary.h"
#include "io/case/case_value.h"

static const char STALLED[] = "stalled";

bool search_limits_read(CaseFile *file, SearchLimits *limits, Error *error) {
  return case_value_count(case_value(file, "OPTIMIZE", "iterations"), 0, LARGEST_COUNT,
                          &limits->iterations, error) &&
         case_value_positive(case_value(file, "OPTIMIZE", "tolerance"), &limits->tolerance, error);
}

SearchStop search_limits_stop(SearchLimits limits, int64_t iterations, double reduction,
                              bool stalled) {
  if (reduction <= limits.tolerance)
    return (SearchStop){"tolerance", "the gradient has fallen to the tolerance"};
  if (stalled) return (SearchStop){STALLED, "no step improves the objective further"};
  if (iterations >= limits.iterations)
    return (SearchStop){"iterations", "the iterations are used up"};
  return (SearchStop){0};
}

bool search_limits_extend(SearchLimits limits, const char *folder) {
  Summary summary = summary_read(folder);
  const json_t *search = json_object_get(summary.root, "optimize");
  const SearchStop stop = search_limits_stop(limits, (int64_t)json_number_at(search, "iterations"),
                                             json_number_at(search, "gradient_reduction"),
                                             !strcmp(json_text_at(search, "stop"), STALLED));
  const bool extend = search && !stop.name;
  summary_free(&summary);
  return extend;
}

bool search_limits_ended(const char *folder) {
  return search_limits_extend((SearchLimits){INT64_MAX, 0}, folder);
}
