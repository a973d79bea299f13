// Compiling an expression, by recursive descent. From the loosest binding to the tightest:
//
//   a ? b : c     ||     &&     < <= > >= == !=     + -     * /     -a +a     ^ **
//
// A parsing function returns the instruction that holds its part's value. After an error they all
// return at once, and what they return means nothing.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/expression/expression_program.h"
#include "io/text/spelling.h"
#include "io/text/text.h"

typedef struct {
  const char *text, *next;
  const Scope *scope;
  int count, depth;
  Instruction *instructions;
  Instruction **mentions; // [variable]: the latest that has been kept
  char *digits;           // room for any literal
  Error *error;
  bool failed;
} Parser;

// No character makes more instructions than a chained comparison and its broadcasts.
enum { INSTRUCTIONS_PER_CHARACTER = 4 };

static int fail(Parser *parser) {
  parser->failed = true;
  parser->next = "";
  return 0;
}

// Says what should have come next, unless what does come is a fault of its own.
static int refuse(Parser *parser, const char *expected) {
  const char *text = parser->text, *rest = parser->next;
  if (parser->failed) return 0;
  int length = 1;
  while (*rest && (rest[length] & 0xC0) == 0x80 && length < 4) length++; // all of it, in UTF-8
  const bool paired = *rest && (strchr("&|=", *rest) ? rest[1] == *rest : !strncmp(rest, "!=", 2));
  if (*rest == '=' && !paired)
    error_set(parser->error, ERROR_INPUT,
              "an expression cannot assign with '='; compare with '=='");
  else if (!paired && !text_name_length(rest) && !strchr("0123456789.+-*/^(),<>?:", *rest))
    error_set(parser->error, ERROR_INPUT, "unexpected character '%.*s'", length, rest);
  else if (*rest)
    error_set(parser->error, ERROR_INPUT, "cannot read '%.*s': expected %s before '%.*s'",
              text_excerpt(text), text, expected, text_excerpt(rest), rest);
  else
    error_set(parser->error, ERROR_INPUT, "cannot read '%.*s': expected %s at its end",
              text_excerpt(text), text, expected);
  return fail(parser);
}

static void advance(Parser *parser, size_t length) {
  parser->next = text_skip_blanks(parser->next + length);
}

static bool accept(Parser *parser, const char *token) {
  if (strncmp(parser->next, token, strlen(token)) != 0) return false;
  advance(parser, strlen(token));
  return true;
}

// Takes the first of the operators that comes next, or gives OP_COUNT, which also ends the list.
static Operation accept_operator(Parser *parser, const Operation *operators) {
  while (*operators != OP_COUNT && !accept(parser, OPERATIONS[*operators].name)) operators++;
  return *operators;
}

static int append(Parser *parser, Instruction instruction) {
  if (parser->failed) return 0;
  parser->instructions[parser->count] = instruction;
  return parser->count++;
}

static int emit(Parser *parser, Operation operation, int a, int b, int c) {
  Instruction made = {operation, {a, b, c}, .uniform = true};
  const int count = OPERATIONS[operation].operand_count;
  for (int k = 0; k < count; k++) made.uniform &= parser->instructions[made.operands[k]].uniform;
  for (int k = 0; k < count && !made.uniform; k++)
    if (parser->instructions[made.operands[k]].uniform)
      made.operands[k] =
          append(parser, (Instruction){OP_BROADCAST, .operands = {made.operands[k]}});
  return append(parser, made);
}

static int emit_number(Parser *parser, double number) {
  return append(parser, (Instruction){OP_NUMBER, .number = number, .uniform = true});
}

// Fortran writes an exponent with a 'd'.
static int parse_number(Parser *parser) {
  static const char DIGITS[] = "0123456789";
  const char *text = parser->next;
  size_t length = strspn(text, DIGITS);
  if (text[length] == '.') length += 1 + strspn(text + length + 1, DIGITS);
  const size_t mantissa = length;
  if (text[length] && strchr("eEdD", text[length])) {
    const size_t exponent = length + 1 + (text[length + 1] == '+' || text[length + 1] == '-');
    if (text_is_digit(text[exponent])) length = exponent + strspn(text + exponent, DIGITS);
  }
  memcpy(parser->digits, text, length);
  parser->digits[mantissa] = 'e';
  parser->digits[length] = '\0';
  advance(parser, length);
  return emit_number(parser, strtod(parser->digits, NULL));
}

static bool is_word(const char *name, size_t length, const char *word) {
  return strlen(word) == length && text_equal_start(name, word, length);
}

// OP_COUNT if there is none.
static Operation find_function(const char *name, size_t length) {
  Operation found = FIRST_FUNCTION;
  while (found < OP_COUNT && !is_word(name, length, OPERATIONS[found].name)) found++;
  return found;
}

bool expression_is_builtin(const char *name) {
  return text_equal(name, "pi") || find_function(name, strlen(name)) != OP_COUNT;
}

static int refuse_name(Parser *parser, size_t length) {
  char *name = memcpy(parser->digits, parser->next, length);
  name[length] = '\0';
  Spelling spelling = {.word = name};
  for (int i = 0; i < parser->scope->count; i++)
    if (parser->scope->names[i][0]) spelling_consider(&spelling, parser->scope->names[i]);
  spelling_consider(&spelling, "pi");
  for (int i = FIRST_FUNCTION; i < OP_COUNT; i++) spelling_consider(&spelling, OPERATIONS[i].name);
  error_set(parser->error, ERROR_INPUT, "unknown name '%.*s'%s", text_excerpt(name), name,
            spelling.hint);
  return fail(parser);
}

// NOLINTBEGIN(misc-no-recursion): `descend` bounds the depth

static int parse_choice(Parser *parser);
static int parse_signed(Parser *parser);

static int descend(Parser *parser, int (*parse)(Parser *)) {
  if (parser->failed) return 0;
  if (parser->depth == DEEPEST_EXPRESSION) {
    error_set(parser->error, ERROR_INPUT, "an expression is nested more than %d levels deep",
              DEEPEST_EXPRESSION);
    return fail(parser);
  }
  parser->depth++;
  const int part = parse(parser);
  parser->depth--;
  return part;
}

// min and max take any number of arguments.
static int parse_call(Parser *parser, Operation function) {
  if (!accept(parser, "(")) return refuse(parser, "a function's '('");
  int result = descend(parser, parse_choice);
  if (function == OP_MIN || function == OP_MAX)
    while (accept(parser, ","))
      result = emit(parser, function, result, descend(parser, parse_choice), 0);
  else if (OPERATIONS[function].operand_count == 1)
    result = emit(parser, function, result, 0, 0);
  else if (accept(parser, ","))
    result = emit(parser, function, result, descend(parser, parse_choice), 0);
  else
    return refuse(parser, "a second argument");
  return accept(parser, ")") ? result : refuse(parser, "')'");
}

static int parse_name(Parser *parser) {
  const char *name = parser->next;
  const size_t length = text_name_length(name);
  const int variable = scope_find(parser->scope, name, length);
  const Operation function = find_function(name, length);
  if (variable < 0 && function == OP_COUNT && !is_word(name, length, "pi"))
    return refuse_name(parser, length);
  advance(parser, length);
  if (variable >= 0)
    return append(parser, (Instruction){OP_VARIABLE, .operands = {variable},
                                        .uniform = variable >= parser->scope->column_count});
  return function == OP_COUNT ? emit_number(parser, M_PI) : parse_call(parser, function);
}

static int parse_primary(Parser *parser) {
  const char *next = parser->next;
  if (text_is_digit(next[*next == '.'])) return parse_number(parser);
  if (text_name_length(next) > 0) return parse_name(parser);
  if (!accept(parser, "(")) return refuse(parser, "a value");
  const int inside = descend(parser, parse_choice);
  return accept(parser, ")") ? inside : refuse(parser, "')'");
}

// A square is the commonest power by far, and a product gives it exactly as pow does.
static int parse_power(Parser *parser) {
  const int base = parse_primary(parser);
  if (!accept(parser, "^") && !accept(parser, "**")) return base;
  const int exponent = descend(parser, parse_signed);
  const Instruction *power = &parser->instructions[exponent];
  if (parser->failed || power->operation != OP_NUMBER || power->number != 2)
    return emit(parser, OP_POWER, base, exponent, 0);
  parser->count = exponent;
  return emit(parser, OP_SQUARE, base, 0, 0);
}

static int parse_signed(Parser *parser) {
  if (accept(parser, "+")) return descend(parser, parse_signed);
  if (accept(parser, "-")) return emit(parser, OP_NEGATE, descend(parser, parse_signed), 0, 0);
  return parse_power(parser);
}

// Operands that are joined from left to right.
static int parse_series(Parser *parser, int (*parse)(Parser *), const Operation *operators) {
  int left = parse(parser);
  for (Operation found; (found = accept_operator(parser, operators)) != OP_COUNT;)
    left = emit(parser, found, left, parse(parser), 0);
  return left;
}

static int parse_product(Parser *parser) {
  static const Operation OPERATORS[] = {OP_MULTIPLY, OP_DIVIDE, OP_COUNT};
  return parse_series(parser, parse_signed, OPERATORS);
}

static int parse_sum(Parser *parser) {
  static const Operation OPERATORS[] = {OP_ADD, OP_SUBTRACT, OP_COUNT};
  return parse_series(parser, parse_product, OPERATORS);
}

// Inequalities chain as in mathematics: a < b <= c is a < b && b <= c.
static int parse_comparison(Parser *parser) {
  static const Operation OPERATORS[] = {OP_AT_MOST, OP_AT_LEAST, OP_LESS, OP_GREATER,
                                        OP_EQUAL,   OP_UNEQUAL,  OP_COUNT};
  int left = parse_sum(parser), links = -1;
  for (Operation found; (found = accept_operator(parser, OPERATORS)) != OP_COUNT;) {
    const int right = parse_sum(parser);
    left = emit(parser, found, left, right, 0);
    if (found == OP_EQUAL || found == OP_UNEQUAL) continue;
    if (*parser->next != '<' && *parser->next != '>') continue;
    links = links < 0 ? left : emit(parser, OP_AND, links, left, 0);
    left = right;
  }
  return links < 0 ? left : emit(parser, OP_AND, links, left, 0);
}

static int parse_conjunction(Parser *parser) {
  static const Operation OPERATORS[] = {OP_AND, OP_COUNT};
  return parse_series(parser, parse_comparison, OPERATORS);
}

static int parse_choice(Parser *parser) {
  static const Operation OPERATORS[] = {OP_OR, OP_COUNT};
  const int condition = parse_series(parser, parse_conjunction, OPERATORS);
  if (!accept(parser, "?")) return condition;
  const int chosen = descend(parser, parse_choice);
  if (!accept(parser, ":")) return refuse(parser, "the ':' of a condition");
  return emit(parser, OP_SELECT, condition, chosen, descend(parser, parse_choice));
}

// NOLINTEND(misc-no-recursion)

static size_t width_of(const Instruction *instruction, int block_points) {
  return instruction->uniform ? 1 : block_points;
}

// Copies the program into the pool, and gives it its scratch space.
static Expression *keep(const Parser *parser, Pool *pool) {
  const int block = parser->count <= SHORT_PROGRAM ? MOST_BLOCK_POINTS : FEWEST_BLOCK_POINTS;
  size_t points = 0;
  for (int i = 0; i < parser->count; i++) points += width_of(&parser->instructions[i], block);
  Expression *expression = pool_take(pool, 1, sizeof *expression);
  Instruction *instructions = pool_take(pool, parser->count, sizeof *instructions);
  int *variables = pool_take(pool, parser->count, sizeof *variables);
  double *scratch = pool_doubles(pool, 2 * points);
  bool *kinks = pool_take(pool, points, sizeof *kinks);
  if (!expression || !instructions || !variables || !scratch || !kinks) return NULL;
  *expression =
      (Expression){parser->scope, parser->count, instructions, 0, variables, .block_points = block};
  for (Instruction *kept = instructions; kept < instructions + parser->count; kept++) {
    *kept = parser->instructions[kept - instructions];
    expression->has_uniform |= kept->uniform;
    kept->values = kept->zeros = scratch;
    kept->bar_room = scratch + width_of(kept, block);
    kept->kink_room = kinks;
    kinks += width_of(kept, block);
    scratch += 2 * width_of(kept, block);
    if (kept->operation != OP_VARIABLE) continue;
    const int variable = variables[expression->variable_count++] = kept->operands[0];
    if (parser->mentions[variable]) parser->mentions[variable]->mentioned_again = true;
    parser->mentions[variable] = kept;
  }
  return expression;
}

static bool check_text(const char *text, Error *error) {
  if (!text[0]) return error_set(error, ERROR_INPUT, "a value is missing");
  if (strlen(text) > LONGEST_EXPRESSION)
    return error_set(error, ERROR_INPUT, "an expression has more than %d characters",
                     LONGEST_EXPRESSION);
  return !text[text_item_length(text)] ||
         error_set(error, ERROR_INPUT,
                   "'%.*s' is not one number; write decimals with a point, not a comma",
                   text_excerpt(text), text);
}

bool expression_create(Pool *pool, const char *text, const Scope *scope, Expression **expression,
                       Error *error) {
  *expression = NULL;
  if (!check_text(text, error)) return false;
  const size_t length = strlen(text);
  Pool scratch = {0};
  Parser parser = {
      .text = text,
      .next = text,
      .scope = scope,
      .instructions = pool_take(&scratch, INSTRUCTIONS_PER_CHARACTER * length, sizeof(Instruction)),
      .mentions = pool_take(&scratch, scope->count, sizeof(Instruction *)),
      .digits = pool_take(&scratch, length + 1, 1),
      .error = error};
  bool made = pool_check(&scratch, error);
  if (made) {
    advance(&parser, 0);
    parse_choice(&parser);
    if (*parser.next) refuse(&parser, "an operator");
    made = !parser.failed && ((*expression = keep(&parser, pool)) || pool_check(pool, error));
  }
  pool_free(&scratch);
  return made;
}
