// [GENERAL]: the fixed flow rate.
#include "lib/case/settings_readers.h"

static const Choice AXES[] = {{"none", -1}, {"x", 0}, {"y", 1}, {"z", 2}, {NULL, 0}};

CaseValue settings_flow_rate_value(const Settings *settings) {
  return case_value(settings->file, "GENERAL",
                    settings->problem.flow_rate.volumetric ? "meanVolumetricFlow" : "meanVelocity");
}

// Whether the axis is periodic shows only once the mesh is built.
bool settings_read_flow_rate(Settings *settings, Error *error) {
  CaseFile *file = settings->file;
  FlowRate *rate = &settings->problem.flow_rate;
  const CaseValue axis = case_value(file, "GENERAL", "constFlowRate");
  if (case_file_is_dormant(file, "GENERAL", "constFlowRate")) return true;
  const CaseValue volumetric = case_value(file, "GENERAL", "meanVolumetricFlow");
  *rate = (FlowRate){.fixed = true, .volumetric = volumetric.text != NULL};
  if (!case_value_choice(axis, AXES, &rate->axis, error)) return false;
  if (rate->axis >= settings->dimension)
    return case_value_refuse(axis, error, "the mesh is 2D, and has no axis z");
  return case_value_require_one(axis, case_value(file, "GENERAL", "meanVelocity"), volumetric,
                                error) &&
         case_value_number(settings_flow_rate_value(settings), &rate->value, error);
}
