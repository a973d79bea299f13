// Random expressions against central differences in 1,000-bit arithmetic.
#include <math.h>
#include <mpfr.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "io/expression/expression.h"
#include "io/text/text.h"
#include "support/support.h"

enum { BITS = 1000, STEP_BITS = 200, TRIALS_PER_SCALE = 600, DEPTH = 4, MOST_NODES = 128 };
enum { VARIABLES = 3, LONGEST_TEXT = 8192 };
static const char *const NAMES[VARIABLES] = {"x", "a", "b"}; // the first is a column

typedef int (*Unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int (*Binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

static int less_or_left(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t rounding) {
  return mpfr_mul_ui(result, a, mpfr_less_p(a, b) ? 2 : 1, rounding);
}

// '@' stands for the first operand's text, and '#' for the second's.
static const struct {
  const char *pattern;
  Unary unary;
  Binary binary;
} KINDS[] = {{"(@ + #)", .binary = mpfr_add},    {"(@ - #)", .binary = mpfr_sub},
             {"(@*#)", .binary = mpfr_mul},      {"(@/#)", .binary = mpfr_div},
             {"(@^#)", .binary = mpfr_pow},      {"atan2(@, #)", .binary = mpfr_atan2},
             {"min(@, #)", .binary = mpfr_min},  {"max(@, #)", .binary = mpfr_max},
             {"mod(@, #)", .binary = mpfr_fmod}, {"(@ < # ? 2*@ : @)", .binary = less_or_left},
             {"(-@)", .unary = mpfr_neg},        {"(@^2)", .unary = mpfr_sqr},
             {"sin(@)", .unary = mpfr_sin},      {"cos(@)", .unary = mpfr_cos},
             {"tan(@)", .unary = mpfr_tan},      {"asin(@)", .unary = mpfr_asin},
             {"acos(@)", .unary = mpfr_acos},    {"atan(@)", .unary = mpfr_atan},
             {"sinh(@)", .unary = mpfr_sinh},    {"cosh(@)", .unary = mpfr_cosh},
             {"tanh(@)", .unary = mpfr_tanh},    {"asinh(@)", .unary = mpfr_asinh},
             {"acosh(@)", .unary = mpfr_acosh},  {"atanh(@)", .unary = mpfr_atanh},
             {"exp(@)", .unary = mpfr_exp},      {"log(@)", .unary = mpfr_log},
             {"ln(@)", .unary = mpfr_log},       {"log2(@)", .unary = mpfr_log2},
             {"log10(@)", .unary = mpfr_log10},  {"sqrt(@)", .unary = mpfr_sqrt},
             {"abs(@)", .unary = mpfr_abs},      {"floor(@)", .unary = mpfr_rint_floor},
             {"erf(@)", .unary = mpfr_erf},      {"erfc(@)", .unary = mpfr_erfc}};
enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS, ARITHMETIC = 4, DIVISION = 3, LEAF = -1 };

// A leaf is a variable, or with none a number. Operands come before the nodes that use them.
typedef struct {
  int kind, operands[2], variable;
  double number;
} Node;

typedef struct {
  uint64_t random;
  double scale, values[VARIABLES];
  int count;
  Node nodes[MOST_NODES];
} Tree;

static uint64_t draw(Tree *tree) {
  return tree->random = hash_mix(tree->random, 1);
}

static double draw_size(Tree *tree) {
  return 1 + 0.9 * hash_to_real(draw(tree));
}

static int add(Tree *tree, Node node) {
  tree->nodes[tree->count] = node;
  return tree->count++;
}

// Most variables are measured against the scale, as a case's would be. The rest stand bare.
static int grow(Tree *tree, int depth) { // NOLINT(misc-no-recursion)
  if (depth > 0 && draw(tree) % 8 != 0) {
    const int kind = (int)(draw(tree) % (draw(tree) % 3 ? KIND_COUNT : ARITHMETIC));
    const int first = grow(tree, depth - 1),
              second = KINDS[kind].binary ? grow(tree, depth - 1) : 0;
    return add(tree, (Node){kind, .operands = {first, second}});
  }
  const int variable = (int)(draw(tree) % (VARIABLES + 1)) - 1;
  const int leaf = add(tree, (Node){LEAF, .variable = variable, .number = draw_size(tree)});
  if (variable < 0 || draw(tree) % 5 == 0) return leaf;
  const int scale =
      add(tree, (Node){LEAF, .variable = -1, .number = tree->scale * draw_size(tree)});
  return add(tree, (Node){DIVISION, .operands = {leaf, scale}});
}

static void print(const Tree *tree, int index, char *text) { // NOLINT(misc-no-recursion)
  const Node *node = &tree->nodes[index];
  if (node->kind == LEAF && node->variable < 0)
    text_append(text, LONGEST_TEXT, "%.17g", node->number);
  if (node->kind == LEAF && node->variable >= 0)
    text_append(text, LONGEST_TEXT, "%s", NAMES[node->variable]);
  for (const char *c = node->kind == LEAF ? "" : KINDS[node->kind].pattern; *c; c++)
    if (*c == '@' || *c == '#')
      print(tree, node->operands[*c == '#'], text);
    else
      text_append(text, LONGEST_TEXT, "%c", *c);
}

// With one leaf moved by a step, and with a `noise` other than zero, each result off by about a
// double's rounding. Fails if a result is one that a double could not work with.
static bool evaluate(const Tree *tree, int moved, int step, uint64_t noise, mpfr_t *results) {
  for (int i = 0; i < tree->count; i++) {
    const Node *node = &tree->nodes[i];
    mpfr_ptr result = results[i], scratch = results[MOST_NODES];
    if (node->kind == LEAF) {
      mpfr_set_d(result, node->variable < 0 ? node->number : tree->values[node->variable],
                 MPFR_RNDN);
      mpfr_mul_2si(scratch, result, -STEP_BITS, MPFR_RNDN);
      if (i == moved) (step > 0 ? mpfr_add : mpfr_sub)(result, result, scratch, MPFR_RNDN);
    } else if (KINDS[node->kind].unary) {
      KINDS[node->kind].unary(result, results[node->operands[0]], MPFR_RNDN);
    } else {
      KINDS[node->kind].binary(result, results[node->operands[0]], results[node->operands[1]],
                               MPFR_RNDN);
    }
    mpfr_mul_d(scratch, result, noise ? 0x1p-52 * hash_to_real(hash_mix(noise, i)) : 0, MPFR_RNDN);
    mpfr_add(result, result, scratch, MPFR_RNDN);
    if (!mpfr_regular_p(result) || labs(mpfr_get_exp(result)) > 150) return false;
  }
  return true;
}

// By one leaf. NaN if there is none.
static double difference(const Tree *tree, int leaf, uint64_t noise, mpfr_t *results) {
  mpfr_ptr last = results[tree->count - 1], ahead = results[MOST_NODES + 1];
  if (!evaluate(tree, leaf, 1, noise, results)) return NAN;
  mpfr_set(ahead, last, MPFR_RNDN);
  if (!evaluate(tree, leaf, -1, noise, results)) return NAN;
  mpfr_sub(ahead, ahead, last, MPFR_RNDN);
  return ldexp(mpfr_get_d(ahead, MPFR_RNDN), STEP_BITS - 1) /
         tree->values[tree->nodes[leaf].variable];
}

// The derivative is the sum of those by the variable's leaves. Returns whether it could be judged:
// it is not zero, and neither cancellation in that sum nor rounding on the way can move it much.
static bool judge(const Tree *tree, const char *text, int variable, double slope, mpfr_t *results) {
  double exact = 0, doubt = 0;
  for (int i = 0; i < tree->count && !isnan(exact); i++) {
    if (tree->nodes[i].kind != LEAF || tree->nodes[i].variable != variable) continue;
    const double term = difference(tree, i, 0, results);
    exact += term;
    doubt += 0x1p-52 * fabs(term);
    for (uint64_t noise = 1; noise <= 2; noise++)
      doubt += fabs(difference(tree, i, noise, results) - term);
  }
  if (!(fabs(exact) > 1e-100 && doubt < 2e-14 * fabs(exact))) return false;
  if (!(fabs(slope - exact) <= 1e-12 * fabs(exact)))
    fail_msg("%s by %s: %.17g, not %.17g", text, NAMES[variable], slope, exact);
  return true;
}

static int try_tree(Tree *tree, int uses[KIND_COUNT], mpfr_t *results) {
  char text[LONGEST_TEXT] = "";
  tree->count = 0;
  print(tree, grow(tree, DEPTH), text);
  if (strlen(text) + 1 == LONGEST_TEXT) return 0;
  Pool pool = {0};
  const Scope scope = scope_create(&pool, VARIABLES, 1, NAMES);
  for (int i = 0; i < VARIABLES; i++) {
    scope.values[i] = tree->values[i] = tree->scale * draw_size(tree) * (draw(tree) % 4 ? 1 : -1);
    scope.active[i] = true;
  }
  Error error;
  Expression *expression = NULL;
  double slopes[VARIABLES] = {0};
  assert_succeeds(expression_create(&pool, text, &scope, &expression, &error), &error);
  expression_differentiate(expression, 1, (const double *[]){tree->values}, &(double){1},
                           (double *[]){slopes}, slopes);
  pool_free(&pool);
  int judged = 0;
  for (int i = 0; i < VARIABLES; i++) judged += judge(tree, text, i, slopes[i], results);
  for (int i = 0; judged && i < tree->count; i++)
    if (tree->nodes[i].kind != LEAF) uses[tree->nodes[i].kind]++;
  return judged;
}

static void derivatives_are_exact_at_every_scale(void **state) {
  (void)state;
  mpfr_t results[MOST_NODES + 2];
  for (int i = 0; i < MOST_NODES + 2; i++) mpfr_init2(results[i], BITS);
  int uses[KIND_COUNT] = {0}, total = 0;
  Tree tree = {.random = 12};
  for (int power = -9; power <= 9; power += 3) {
    int judged = 0;
    tree.scale = pow(10, power);
    for (int trial = 0; trial < TRIALS_PER_SCALE; trial++) judged += try_tree(&tree, uses, results);
    assert_true(judged >= TRIALS_PER_SCALE / 4);
    total += judged;
  }
  for (int kind = 0; kind < KIND_COUNT; kind++) assert_true(uses[kind] >= 10);
  print_message("%d derivatives were judged\n", total);
  for (int i = 0; i < MOST_NODES + 2; i++) mpfr_clear(results[i]);
  mpfr_free_cache();
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(derivatives_are_exact_at_every_scale)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
