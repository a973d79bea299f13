// muparser does the arithmetic. The text is first rewritten into its dialect, which is also where
// names are looked up, and where what it would misread is refused.
#include "io/expression.h"

#include <math.h>
#include <muParserDLL.h>
#include <string.h>

#include "base/pool.h"
#include "io/spelling.h"
#include "io/text.h"

enum { LONGEST_EXPRESSION = 4000, LONGEST_NAME = 63 }; // within muparser's limits

static const char *const BUILTINS[] = {
    "pi",    "sin",   "cos",   "tan",  "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
    "asinh", "acosh", "atanh", "exp",  "log",  "ln",   "log2", "log10", "sqrt", "pow",  "abs",
    "sign",  "rint",  "floor", "ceil", "mod",  "erf",  "erfc", "min",   "max"};
enum { BUILTIN_COUNT = sizeof BUILTINS / sizeof *BUILTINS };

struct Expression {
  Pool pool;
  muParserHandle_t parser;
  const Scope *scope;
  bool *uses;
  char *source; // the text as muparser sees it
  size_t length;
};

static const char *find_builtin(const char *name) {
  for (int i = 0; i < BUILTIN_COUNT; i++)
    if (text_equal(BUILTINS[i], name)) return BUILTINS[i];
  return NULL;
}

bool expression_is_builtin(const char *name) {
  return find_builtin(name) != NULL;
}

static void emit(Expression *expression, const char *text, size_t length) {
  if (expression->length + length <= LONGEST_EXPRESSION)
    memcpy(expression->source + expression->length, text, length);
  expression->length += length;
}

// Returns the name as it is defined, or NULL.
static const char *bind_name(Expression *expression, const char *name) {
  const Scope *scope = expression->scope;
  for (int i = 0; i < scope->count; i++)
    if (text_equal(scope->names[i], name)) {
      expression->uses[i] = true;
      mupDefineVar(expression->parser, scope->names[i], &scope->values[i]);
      return scope->names[i];
    }
  return find_builtin(name);
}

static bool rewrite_name(Expression *expression, const char **cursor, Error *error) {
  const size_t length = text_name_length(*cursor);
  if (length > LONGEST_NAME)
    return error_set(error, ERROR_INPUT, "a name has more than %d characters", LONGEST_NAME);
  char name[LONGEST_NAME + 1] = {0};
  memcpy(name, *cursor, length);
  const char *defined = bind_name(expression, name);
  if (!defined) {
    Spelling spelling = {.word = name};
    for (int i = 0; i < expression->scope->count; i++)
      spelling_consider(&spelling, expression->scope->names[i]);
    for (int i = 0; i < BUILTIN_COUNT; i++) spelling_consider(&spelling, BUILTINS[i]);
    return error_set(error, ERROR_INPUT, "unknown name '%s'%s", name, spelling.hint);
  }
  emit(expression, defined, length);
  *cursor += length;
  // muparser allows no blank between a function and its arguments.
  const size_t blanks = strspn(*cursor, " \t");
  if ((*cursor)[blanks] == '(') *cursor += blanks;
  return true;
}

// Fortran writes an exponent with a 'd'.
static void rewrite_number(Expression *expression, const char **cursor) {
  const size_t mantissa = strspn(*cursor, "0123456789.");
  emit(expression, *cursor, mantissa);
  *cursor += mantissa;
  const char *rest = *cursor;
  if (*rest && strchr("eEdD", *rest) &&
      text_is_digit(rest[1 + (rest[1] == '+' || rest[1] == '-')])) {
    emit(expression, "e", 1);
    ++*cursor;
  }
}

static bool rewrite_operator(Expression *expression, const char **cursor, Error *error) {
  const char *text = *cursor;
  size_t length = 1;
  if (text[0] == '*' && text[1] == '*') {
    length = 2;
    emit(expression, "^", 1);
  } else if (strchr("<>=!", text[0]) && text[1] == '=') {
    length = 2;
    emit(expression, text, 2);
  } else if (strchr("&|", text[0]) && text[1] == text[0]) {
    length = 2;
    emit(expression, text, 1);
  } else if (text[0] == '=') {
    return error_set(error, ERROR_INPUT, "an expression cannot assign with '='; compare with '=='");
  } else if (strchr("+-*/^(),<>?: \t", text[0])) {
    emit(expression, text, 1);
  } else {
    while ((text[length] & 0xC0) == 0x80 && length < 4) length++; // the rest of it, in UTF-8
    return error_set(error, ERROR_INPUT, "unexpected character '%.*s'", (int)length, text);
  }
  *cursor += length;
  return true;
}

// After a comparison: the length of its right side, if that is the left side of another, or zero.
static size_t shared_side(const char *text) {
  int depth = 0;
  for (const char *c = text; *c && depth >= 0; c++) {
    depth += (*c == '(') - (*c == ')');
    if (depth == 0 && strchr("<>=!&|?:,", *c)) return *c == '<' || *c == '>' ? c - text : 0;
  }
  return 0;
}

static bool refuse_length(Error *error) {
  return error_set(error, ERROR_INPUT, "an expression has more than %d characters",
                   LONGEST_EXPRESSION);
}

// muparser would take "a < x < b" for "(a < x) < b", so it gets "a < x & x < b".
// NOLINTNEXTLINE(misc-no-recursion): one level for each chain inside another
static bool rewrite(Expression *expression, const char *text, size_t length, Error *error) {
  for (const char *end = text + length; text < end;) {
    const bool compares = *text == '<' || *text == '>';
    if (text_is_digit(*text) || *text == '.') {
      rewrite_number(expression, &text);
    } else if (text_name_length(text) > 0) {
      if (!rewrite_name(expression, &text, error)) return false;
    } else if (!rewrite_operator(expression, &text, error)) {
      return false;
    }
    if (compares && shared_side(text) > 0) {
      if (!rewrite(expression, text, shared_side(text), error)) return false;
      emit(expression, "&", 1);
    }
    if (expression->length > LONGEST_EXPRESSION) return refuse_length(error);
  }
  return true;
}

static double both(double a, double b) {
  return a != 0 && b != 0;
}

static double either(double a, double b) {
  return a != 0 || b != 0;
}

static void define_builtins(muParserHandle_t parser) {
  // In place of muparser's && and ||, which round constants towards zero first.
  mupDefineOprt(parser, "|", either, 1, muOPRT_ASCT_LEFT, true);
  mupDefineOprt(parser, "&", both, 2, muOPRT_ASCT_LEFT, true);
  mupDefineConst(parser, "pi", M_PI);
  mupDefineFun1(parser, "floor", floor, true);
  mupDefineFun1(parser, "ceil", ceil, true);
  mupDefineFun1(parser, "erf", erf, true);
  mupDefineFun1(parser, "erfc", erfc, true);
  mupDefineFun1(parser, "asinh", asinh, true); // muparser's own cancels for negative arguments
  mupDefineFun2(parser, "pow", pow, true);
  mupDefineFun2(parser, "mod", fmod, true);
}

static bool compile(Expression *expression, const char *text, Error *error) {
  const size_t length = strlen(text);
  if (length == 0) return error_set(error, ERROR_INPUT, "a value is missing");
  if (length > LONGEST_EXPRESSION) return refuse_length(error);
  if (text[text_item_length(text)])
    return error_set(error, ERROR_INPUT,
                     "'%.*s' is not one number; write decimals with a point, not a comma",
                     text_excerpt(text), text);
  expression->source = pool_take(&expression->pool, LONGEST_EXPRESSION + 1, 1);
  expression->uses = pool_take(&expression->pool, (size_t)expression->scope->count, sizeof(bool));
  if (!pool_check(&expression->pool, error)) return false;
  expression->parser = mupCreate(muBASETYPE_FLOAT);
  define_builtins(expression->parser);
  if (!rewrite(expression, text, length, error)) return false;
  mupSetExpr(expression->parser, expression->source);
  mupEval(expression->parser); // it parses at the first evaluation
  if (!mupError(expression->parser)) return true;
  return error_set(error, ERROR_INPUT, "cannot read '%.*s': %s", text_excerpt(text), text,
                   mupGetErrorMsg(expression->parser));
}

bool expression_create(const char *text, const Scope *scope, Expression **expression,
                       Error *error) {
  Pool pool = {0};
  *expression = pool_take(&pool, 1, sizeof **expression);
  if (!*expression) return pool_check(&pool, error);
  **expression = (Expression){.pool = pool, .scope = scope};
  if (compile(*expression, text, error)) return true;
  expression_destroy(expression);
  return false;
}

double expression_evaluate(Expression *expression) {
  return mupEval(expression->parser);
}

bool expression_uses(const Expression *expression, int index) {
  return expression->uses[index];
}

void expression_destroy(Expression **expression) {
  if (!*expression) return;
  if ((*expression)->parser) mupRelease((*expression)->parser);
  pool_free(&(*expression)->pool);
  *expression = NULL;
}
