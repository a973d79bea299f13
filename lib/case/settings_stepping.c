// [GENERAL]: the step, when to stop, and when to write.
#include <math.h>

#include "lib/case/settings_readers.h"

static const Choice STEPPERS[] = {{"bdf1", 1},   {"bdf2", 2},   {"bdf3", 3}, {"tombo1", 1},
                                  {"tombo2", 2}, {"tombo3", 3}, {NULL, 0}};
static const Choice STOPS[] = {
    {"numSteps", STOP_AT_STEP}, {"endTime", STOP_AT_TIME}, {"steady", STOP_WHEN_STEADY}, {NULL, 0}};

static const Choice EXTRAPOLATIONS[] = {{"standard", false}, {"oifs", true}, {NULL, 0}};

// As in Nek5000, a substep is given this CFL number, and the last of them a little more.
static const double SUBSTEP_CFL = 2, SUBSTEP_SLACK = 0.1;
enum { MOST_SUBSTEPS = 1000 };

enum { WRITE_BY_STEP, WRITE_BY_TIME, WRITE_BY_WALL_CLOCK };
static const Choice WRITE_CONTROLS[] = {{"timeStep", WRITE_BY_STEP},
                                        {"runTime", WRITE_BY_TIME},
                                        {"elapsedTime", WRITE_BY_WALL_CLOCK},
                                        {NULL, 0}};

static CaseValue general(CaseFile *file, const char *key) {
  return case_value(file, "GENERAL", key);
}

static bool read_duration(CaseValue value, double *duration, Error *error) {
  return case_value_number(value, duration, error) &&
         (*duration >= 0 || case_value_refuse(value, error, "must not be negative"));
}

static bool read_step(CaseFile *file, bool timeless, Stepping *stepping, Error *error) {
  const CaseValue dt = case_value_or(file, "GENERAL", "dt", timeless ? "0" : NULL);
  if (!case_value_choice(general(file, "timeStepper"), STEPPERS, &stepping->order, error) ||
      !case_value_number(dt, &stepping->dt, error))
    return false;
  stepping->dt = fabs(stepping->dt); // as in Nek5000
  if (!case_value_boolean(general(file, "variableDt"), &stepping->variable, error)) return false;
  if (!isnormal(stepping->dt) && !((stepping->variable || timeless) && stepping->dt == 0))
    return case_value_refuse(dt, error, "must not be zero, unless variableDt = yes");
  return case_value_positive(general(file, "targetCFL"), &stepping->target_cfl, error);
}

static bool fit_substeps(CaseFile *file, Stepping *stepping, Error *error) {
  double count = fmax(1, floor(stepping->target_cfl / SUBSTEP_CFL));
  if (stepping->target_cfl - SUBSTEP_CFL * count > SUBSTEP_SLACK) count++;
  if (count > MOST_SUBSTEPS)
    return case_value_refuse(general(file, "targetCFL"), error,
                             "it would take %.3g substeps a step, and the most is %d", count,
                             MOST_SUBSTEPS);
  stepping->substeps = (int)count;
  return true;
}

// Nek5000 asks for subcycling by `extrapolation`, and nekRS by `subCyclingSteps` alone.
static bool read_subcycling(CaseFile *file, Stepping *stepping, Error *error) {
  const CaseValue steps = general(file, "subCyclingSteps");
  const bool automatic = case_value_is(steps, "auto");
  int64_t count = 0;
  if (!automatic && !case_value_count(steps, 0, MOST_SUBSTEPS, &count, error)) return false;
  const bool asked = automatic || count > 0;
  int subcycled = 0;
  if (!case_value_choice(
          case_value_or(file, "GENERAL", "extrapolation", asked ? "oifs" : "standard"),
          EXTRAPOLATIONS, &subcycled, error))
    return false;
  if (asked && !subcycled)
    return case_value_refuse(steps, error,
                             "'extrapolation = standard' takes no substeps; make that 'oifs', or "
                             "this 0");
  stepping->substeps = (int)count;
  return !subcycled || count > 0 || fit_substeps(file, stepping, error);
}

static bool read_stop_kind(CaseFile *file, bool timeless, StopKind *stop, Error *error) {
  const char *implied = case_file_has(file, "GENERAL", "numSteps")    ? "numSteps"
                        : case_file_has(file, "GENERAL", "endTime")   ? "endTime"
                        : case_file_has(file, "GENERAL", "steadyTol") ? "steady"
                        : timeless                                    ? "numSteps"
                                                                      : NULL;
  if (!implied && !case_file_has(file, "GENERAL", "stopAt"))
    return case_file_refuse(file, "GENERAL", "stopAt", error,
                            "[GENERAL] needs one of 'numSteps', 'endTime' and 'steadyTol'");
  int chosen = 0;
  if (!case_value_choice(case_value_or(file, "GENERAL", "stopAt", implied), STOPS, &chosen, error))
    return false;
  *stop = (StopKind)chosen;
  return true;
}

// A variable step without a ceiling gets the whole run for one.
static bool fit_span(CaseValue end, Stepping *stepping, Error *error) {
  const double span = stepping->end_time - stepping->start_time;
  if (stepping->start_time == 0 && span < 0)
    return case_value_refuse(end, error, "must not be negative, as the run starts at t = 0");
  if (stepping->start_time != 0 && stepping_has_ended(stepping, stepping->start_time))
    return case_value_refuse(end, error,
                             "the run starts at t = %g, so there is nothing to do; give a later "
                             "one, or add 'time=0' to startFrom",
                             stepping->start_time);
  if (stepping->dt == 0) stepping->dt = span;
  return span <= (double)LARGEST_COUNT * stepping->dt ||
         case_value_refuse(end, error, "it takes too many steps of dt = %g", stepping->dt);
}

// The keys of the other ways to stop have no effect, but must still make sense.
static bool read_stop(CaseFile *file, bool timeless, Stepping *stepping, Error *error) {
  if (!read_stop_kind(file, timeless, &stepping->stop, error)) return false;
  const CaseValue steps = case_value_or(file, "GENERAL", "numSteps",
                                        stepping->stop == STOP_WHEN_STEADY           ? "1000000"
                                        : timeless && stepping->stop == STOP_AT_STEP ? "0"
                                                                                     : NULL);
  const CaseValue end = general(file, "endTime"), tolerance = general(file, "steadyTol");
  const CaseValue limits[] = {
      [STOP_AT_STEP] = steps, [STOP_AT_TIME] = end, [STOP_WHEN_STEADY] = tolerance};
  if (!limits[stepping->stop].text)
    return case_value_refuse(general(file, "stopAt"), error, "needs '%s' in [GENERAL]",
                             limits[stepping->stop].key);
  if (steps.text && !case_value_count(steps, 0, LARGEST_COUNT, &stepping->steps, error))
    return false;
  if (end.text && !case_value_number(end, &stepping->end_time, error)) return false;
  if (stepping->stop == STOP_AT_TIME && !timeless && !fit_span(end, stepping, error)) return false;
  return !tolerance.text || case_value_positive(tolerance, &stepping->steady_tolerance, error);
}

static bool read_write_rule(CaseFile *file, WriteRule *rule, Error *error) {
  int control = 0;
  if (!case_value_choice(general(file, "writeControl"), WRITE_CONTROLS, &control, error))
    return false;
  const CaseValue interval = general(file, "writeInterval");
  if (control == WRITE_BY_TIME) return read_duration(interval, &rule->every_time, error);
  if (control == WRITE_BY_WALL_CLOCK) return read_duration(interval, &rule->every_seconds, error);
  return case_value_count(interval, 0, LARGEST_COUNT, &rule->every_steps, error);
}

bool settings_read_stepping(Settings *settings, Error *error) {
  Stepping *stepping = &settings->stepping;
  return read_step(settings->file, settings->timeless, stepping, error) &&
         read_subcycling(settings->file, stepping, error) &&
         read_stop(settings->file, settings->timeless, stepping, error) &&
         read_write_rule(settings->file, &settings->write, error);
}

double settings_end_time(const Stepping *stepping) {
  const int64_t steps = stepping_known_steps(stepping);
  if (!stepping->variable && steps >= 0) return stepping->start_time + (double)steps * stepping->dt;
  if (stepping->stop == STOP_AT_TIME) return stepping->end_time;
  return steps == 0 ? stepping->start_time : INFINITY;
}

int64_t settings_fewest_steps(const Settings *settings) {
  Stepping longest = settings->stepping;
  longest.variable = false;
  if (longest.stop == STOP_AT_TIME && longest.dt == 0) return 0;
  return stepping_known_steps(&longest);
}
