// The inside of a CaseFile: its entries and its compiled expressions. Only the files of this folder
// include it.
#ifndef NEKADJ_IO_CASE_CASE_PRIVATE_H
#define NEKADJ_IO_CASE_CASE_PRIVATE_H

#include "base/pool.h"
#include "io/case/case_file.h"
#include "io/case/case_keys.h"
#include "io/case/case_value.h"
#include "io/expression/expression.h"

// A key and its text. It comes from a line, from an override, or from neither: a default.
typedef struct CaseEntry {
  struct CaseEntry *next;
  const char *section, *key, *text;
  const CaseKey *known; // NULL for an unknown key
  int line;
  const char *override;
} CaseEntry;

// An expression that is kept, to be evaluated again when the controls change.
typedef struct CaseFormula {
  struct CaseFormula *next, *next_followed;
  CaseValue source;
  Expression *expression;
  double *target;       // where a number's value goes
  int control;          // the control that this parameter is, or -1
  const double *pinned; // a parameter's value in place of its formula's, or NULL
  bool kinked;          // it has been differentiated at a kink, on this rank
} CaseFormula;

// The scope's columns are x, y and z, and then the names of the state: ux, uy, uz, temp, and
// scalar01 to scalar99. Then come those that only an integrand has: each state's slopes along x, y
// and z, the normal and the pressure. After the columns are t, the parameters, the signals and the
// terms.
enum {
  SCOPE_FIRST_STATE = 3,
  SCOPE_STATES = 103,
  SCOPE_FIRST_SLOPE = SCOPE_FIRST_STATE + SCOPE_STATES,
  SCOPE_NORMAL = SCOPE_FIRST_SLOPE + 3 * SCOPE_STATES,
  SCOPE_PRESSURE = SCOPE_NORMAL + 3,
  SCOPE_TIME,
  SCOPE_FIRST_PARAMETER
};

typedef struct {
  Signal signal;
  CaseValue source; // of its values
  double *values;
  double *given;          // [knot]: a table's values; or NULL
  CaseFormula **formulas; // otherwise [knot], which may all be one
  const double *pinned;   // [knot]: values in place of either, or NULL
  const char *table;      // its path, or NULL
  bool moves;             // the formulas depend on a control
  int control;            // or -1
  size_t first_offset;    // of its knots, if it is a control
} CaseSignal;

struct CaseFile {
  Pool pool;
  const char *path;
  CaseEntry *entries, **entries_end; // in the order that they were given
  void *entry_tree;                  // the same, for tfind

  Scope scope;
  Scope term_scope; // the same variables, of which only the parameters and the terms have names
  double *bars;     // by the scope's index: derivatives on their way to the controls, and else zero
  CaseFormula *formulas, **formulas_end;
  CaseFormula *followed;
  const struct CaseStored *stored;
  CaseFormula **parameters;
  int parameter_count, *order; // each after those that it uses
  int active_count, *active;   // likewise, those that depend on a control
  int signal_count, term_count;
  CaseSignal *signals;
};

static inline int case_first_signal(const CaseFile *file) {
  return SCOPE_FIRST_PARAMETER + file->parameter_count;
}

static inline int case_first_term(const CaseFile *file) {
  return case_first_signal(file) + file->signal_count;
}

// Returns the entry of a key, or NULL if there is none.
CaseEntry *case_entry_find(const CaseFile *file, const char *section, const char *key);

// Appends an entry that holds copies of the texts; NULL if there is no memory.
CaseEntry *case_entry_add(CaseFile *file, const char *section, const char *key, const char *text);

// Takes an entry out of the file.
void case_entry_remove(CaseFile *file, const CaseEntry *entry);

// Puts the entry's place, or the file's name for NULL, in front of the message. Returns false.
bool case_entry_locate(const CaseFile *file, const CaseEntry *entry, Error *error);

// Names the variables, and counts the parameters, the signals and the terms.
bool case_scope_build(CaseFile *file, Error *error);

// After that, evaluates the parameters.
bool case_parameters_resolve(CaseFile *file, Error *error);

// Sets t, and with it the signals.
void case_scope_set_time(CaseFile *file, double time);

// Returns the variable of a signal that an expression uses, or -1.
int case_scope_find_signal(const CaseFile *file, const Expression *expression);

// Tells whether an expression uses t or a signal.
bool case_scope_is_unsteady(const CaseFile *file, const Expression *expression);

// Gives the place among a problem's components of a name of the state, or of one's slope. Refuses
// one that the problem lacks.
bool case_scope_find_component(CaseValue source, const Problem *problem, int variable,
                               int *component, Error *error);

// Refuses an expression that names a column from the given one on.
bool case_require_columns_below(CaseValue source, const Expression *expression, int end,
                                Error *error);

// Refuses an expression that names the state.
bool case_require_stateless(CaseValue source, const Expression *expression, Error *error);

// Splits a value that must have this many components.
bool case_value_components(CaseValue value, int components, const CaseValue **items, Error *error);

// Refuses an expression that uses x, y, z, t, a signal or the state.
bool case_require_constant(CaseValue source, const Expression *expression, Error *error);

// Compiles a value's text, and keeps it with the file. NULL if that fails.
CaseFormula *case_formula_add(CaseValue source, Error *error);

// The same in another scope.
CaseFormula *case_formula_add_in(const Scope *scope, CaseValue source, Error *error);

// Tells whether a formula depends on a control.
bool case_formula_is_active(const CaseFormula *formula);

// Adds a formula's weighted derivatives by the columns, or gives them as expression_transpose does;
// by x, y and z too, if they have arrays.
void case_formula_reverse_columns(CaseFormula *formula, size_t count, const double *const *columns,
                                  const double *weights, bool adds, double *const *by_columns);

// Starts a derivative by the controls: adds a formula's weighted derivatives to the file's bars, as
// expression_differentiate does.
void case_formula_reverse(CaseFormula *formula, size_t count, const double *const *columns,
                          const double *weights);

// Finishes it: carries the bars through the parameters into slopes[control]. Blames the source if a
// derivative is infinite.
bool case_formulas_pull_back(CaseValue source, double *slopes, Error *error);

// The signals' parts of case_formulas_release, of case_formulas_choose, of case_formulas_shift, and
// of the function above.
void case_signals_release(CaseFile *file);
void case_signals_activate(CaseFile *file);
bool case_signals_shift(CaseFile *file, const double *offsets, Error *error);
void case_signals_pull_back(CaseFile *file, double *slopes, const char **culprit);

#endif
