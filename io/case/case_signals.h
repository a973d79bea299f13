// [SIGNAL_NAME]: functions of time that a case's expressions may name, and that may be controls.
// They are numbered from zero in the order that they were given. Nothing here is collective.
#ifndef NEKADJ_IO_CASE_CASE_SIGNALS_H
#define NEKADJ_IO_CASE_CASE_SIGNALS_H

#include "io/case/case_value.h"

#define SIGNAL_PREFIX "SIGNAL_"

// Reads them all, before any expression of time is evaluated. `run` is the default window, whose
// end is infinite if only the run can tell.
bool case_signals_read(CaseFile *file, const double run[2], Error *error);

int case_signal_count(const CaseFile *file);
int case_signal_find(const CaseFile *file, const char *name); // -1 if there is none
const Signal *case_signal(const CaseFile *file, int signal);

// Returns the path of the table that gives its values, or NULL.
const char *case_signal_table(const CaseFile *file, int signal);

// Before case_formulas_choose, makes it a control whose knots' offsets start at that index.
void case_signal_choose(CaseFile *file, int signal, int control, size_t first_offset);

// After it, tells whether the formulas of its values depend on a control.
bool case_signal_follows(const CaseFile *file, int signal);

// As case_parameter_pin, for a signal's knots.
void case_signal_pin(CaseFile *file, int signal, const double *values);

#endif
