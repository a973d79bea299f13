// A case's expressions as functions of its controls, for lib/case/settings_controls.h. When a
// parameter that is a control is shifted, so are the parameters, numbers and vector functions that
// use it; derivatives pass back the same way by the chain rule. Only the last function is
// collective.
#ifndef NEKADJ_IO_CASE_CASE_FORMULAS_H
#define NEKADJ_IO_CASE_CASE_FORMULAS_H

#include "io/case/case_value.h"

// These four look up the parameters, which are numbered from zero in the order that they were
// given.
int case_parameter_count(const CaseFile *file);
int case_parameter_find(const CaseFile *file, const char *name); // -1 if there is none
const char *case_parameter_name(const CaseFile *file, int parameter);
double case_parameter_value(const CaseFile *file, int parameter);

// Sets the bits of `mark` in marks[parameter] for each parameter that a key (with NULL, any of the
// section) names, or reaches through other parameters or signals. The signals' marks follow the
// parameters'. A section that ends with '*' stands for all that start so.
void case_parameters_mark(const CaseFile *file, const char *section, const char *key, unsigned mark,
                          unsigned *marks);

// Makes parameters[control] a control, for each that is not negative.
void case_formulas_choose(CaseFile *file, int control_count, const int *parameters);

// Goes back to the case's own values, with no parameter and no signal a control, so that others can
// be chosen. None may be pinned.
void case_formulas_release(CaseFile *file);

// From the next shift on, gives a parameter that is a control this value in place of its formula's.
// NULL takes the pin out.
void case_parameter_pin(CaseFile *file, int parameter, const double *value);

// Evaluates a number into `target`, and follows it: evaluates it again at each shift.
bool case_formulas_follow(CaseValue value, double *target, Error *error);

// Tells whether a parameter's own formula depends on a control.
bool case_parameter_follows(const CaseFile *file, int parameter);

// Adds its offset to what each control's own formula gives, and updates all that follows.
bool case_formulas_shift(CaseFile *file, const double *offsets, Error *error);

// Tells whether a number is followed at `target` and depends on a control.
bool case_formulas_move(const CaseFile *file, const double *target);

// Adds `weight` times the derivative of the number that is followed at `target` to slopes[control],
// for each control.
bool case_formulas_differentiate(CaseFile *file, const double *target, double weight,
                                 double *slopes, Error *error);

// Warns of each expression with a condition whose outcome depends on a control.
void case_formulas_warn_of_switches(const CaseFile *file, Log *log);

// Warns of each expression that has been differentiated at a kink since the last call, on any rank.
// Collective.
void case_formulas_warn_of_kinks(const CaseFile *file, MPI_Comm comm, Log *log);

#endif
