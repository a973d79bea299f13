// A sum is linear in its fields, so a field's factor is the sum's own text with 1 for that field
// and 0 for the others. That is an expression like any other, with its derivatives by the controls.
#include "io/case/case_stored.h"

#include <string.h>

#include "io/case/case_file_calls.h"
#include "io/case/case_formulas.h"
#include "io/case/case_private.h"
#include "io/text/text.h"

enum { MOST_TERMS = 100 };
enum { FIELD_MARK = '@' }; // which no expression holds

static const char EXAMPLE[] = "stored fields add up as in file(a.h5) + 0.1*file(b.h5)";

static bool refuse_evaluation(void *context, double time, size_t count, const double *positions,
                              double *values, Error *error) {
  (void)time, (void)count, (void)positions, (void)values;
  const CaseStored *stored = context;
  return case_value_refuse(stored->source, error, "it must be given by expressions, not by a file");
}

const CaseStored *case_stored_of(const VectorFunction *function) {
  return function->evaluate == refuse_evaluation ? function->context : NULL;
}

const CaseStored *case_stored_first(const CaseFile *file) {
  return file->stored;
}

// Passes over a field, a number, a name, a call, or a group in parentheses.
static const char *skip_operand(const char *text) {
  if (*text == FIELD_MARK) return text + 1;
  const bool number = text_is_digit(*text) || *text == '.';
  while (text_is_letter(*text) || text_is_digit(*text) || *text == '_' || *text == '.') {
    const bool exponent = number && strchr("eEdD", *text) && (text[1] == '+' || text[1] == '-');
    text += exponent ? 2 : 1;
  }
  if (*text_skip_blanks(text) != '(') return text;
  text = text_skip_blanks(text) + 1;
  for (int depth = 1; depth > 0 && *text; text++) depth += (*text == '(') - (*text == ')');
  return text;
}

// Whether each term, up to the end or a ')', multiplies numbers and just one field or sum of
// fields. The text is a valid expression but for its marks.
//
// NOLINTNEXTLINE(misc-no-recursion): the parser has bounded the depth
static bool is_linear(const char *text) {
  int fields = 0;
  for (char before = '*';; text++) {
    const char *operand = text + strspn(text, "+- \t"), *end = skip_operand(operand);
    const bool is_field = memchr(operand, FIELD_MARK, (size_t)(end - operand)) != NULL;
    text = text_skip_blanks(end);
    char after = *text;
    if (after == '*' && text[1] == '*') after = '^', text++;
    if (is_field && (before != '*' || after == '^' ||
                     !(*operand == FIELD_MARK || (*operand == '(' && is_linear(operand + 1)))))
      return false;
    fields += is_field;
    before = after;
    if (after == '*' || after == '/' || after == '^') continue;
    if (fields != 1 || (after != '+' && after != '-'))
      return fields == 1 && (!after || after == ')');
    fields = 0;
    before = '*';
  }
}

static bool read_factors(CaseStored *stored, const char *marked, Error *error) {
  Pool *pool = &stored->source.file->pool;
  CaseValue factor = stored->source;
  const char *zeros = factor.text = file_calls_replace(pool, stored->source.text, '0');
  stored->factors = pool_doubles(pool, (size_t)stored->count);
  if (!pool_check(pool, error)) return false;
  Pool scratch = {0};
  Expression *expression = NULL;
  const bool valid =
      expression_create(&scratch, zeros, &factor.file->scope, &expression, error) ||
      (error->kind == ERROR_INPUT &&
       case_value_refuse(factor, error, "%s; with 0 for each file, %s", EXAMPLE, error->message));
  const bool constant = valid && (case_require_constant(factor, expression, error) ||
                                  error_suffix(error, ", and a stored field's factor is one"));
  pool_free(&scratch);
  if (!constant) return false;
  if (!is_linear(marked))
    return case_value_refuse(factor, error, "each term must be one field times a number; %s",
                             EXAMPLE);
  const char *mark = strchr(marked, FIELD_MARK);
  for (int term = 0; term < stored->count; term++, mark = strchr(mark + 1, FIELD_MARK)) {
    const int place = (int)(mark - marked);
    factor.text = pool_format(pool, "%.*s1%s", place, zeros, zeros + place + 1);
    if (!case_formulas_follow(factor, &stored->factors[term], error)) return false;
  }
  return true;
}

// The value's text starts at `offset` in that of its key.
static bool read_name(CaseValue value, size_t offset, FileCall call, FieldName *name,
                      Error *error) {
  Pool *pool = &value.file->pool;
  const char *start = text_skip_blanks(value.text + call.argument);
  offset += (size_t)(start - value.text);
  if (!call.closed) return case_value_refuse(value, error, "a ')' is missing after 'file('");
  value.text = text_trimmed(pool, start, (size_t)(value.text + call.end - 1 - start));
  if (!value.text) return pool_check(pool, error);
  const size_t length = strlen(value.text), option = strlen("int");
  name->interpolated = length > option && text_is_blank(value.text[length - option - 1]) &&
                       text_equal(value.text + length - option, "int");
  if (name->interpolated) value.text = text_trimmed(pool, value.text, length - option);
  return case_value_field_name(value, offset, name, error);
}

// From the last to the first, as each puts its folder into the key's text.
static bool read_names(CaseStored *stored, Error *error) {
  const CaseValue value = stored->source;
  FileCall calls[MOST_TERMS];
  for (FileCall call = {0}; file_call_next(value.text, &call); calls[stored->count++] = call)
    if (stored->count == MOST_TERMS)
      return case_value_refuse(value, error, "a sum may have at most %d stored fields", MOST_TERMS);
  stored->names = pool_take(&value.file->pool, (size_t)stored->count, sizeof *stored->names);
  if (!stored->names) return pool_check(&value.file->pool, error);
  // The key's text may wrap the value, as velocity(file(...)) does.
  const char *whole = case_entry_find(value.file, value.section, value.key)->text;
  const size_t offset = (size_t)(strstr(whole, value.text) - whole);
  for (int term = stored->count - 1; term >= 0; term--)
    if (!read_name(value, offset, calls[term], &stored->names[term], error)) return false;
  return true;
}

bool case_stored_read(CaseValue value, VectorFunction *function, Error *error) {
  CaseFile *file = value.file;
  CaseStored *stored = pool_take(&file->pool, 1, sizeof *stored);
  if (!stored) return pool_check(&file->pool, error);
  *stored = (CaseStored){.next = file->stored, .source = value};
  if (!read_names(stored, error)) return false;
  const char *marked = file_calls_replace(&file->pool, value.text, FIELD_MARK);
  if (!marked) return pool_check(&file->pool, error);
  if (marked[1] && !read_factors(stored, marked, error)) return false;
  file->stored = stored;
  *function = (VectorFunction){refuse_evaluation, .context = stored};
  return true;
}
