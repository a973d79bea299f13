#include "app/options.h"

#include <string.h>
#include <strings.h>

const char USAGE[] =
    "usage: [mpirun] nekadj [COMMAND] CASE.par [OPTION...]\n"
    "\n"
    "  nekadj CASE.par          run the flow; then its gradient, if the case has an [OBJECTIVE]\n"
    "  nekadj check CASE.par    compare the gradient with finite differences\n"
    "\n"
    "  --set SECTION.key=value  override a key of the case; an empty value removes it\n"
    "  --out DIR                the output folder (CASE.out, or CASE.check.out)\n"
    "  --pointwise              with check: difference every nodal value of a small case\n"
    "  --quiet                  print only warnings and errors\n"
    "  --help, --version\n"
    "\n"
    "Exit codes: 0 done, 1 the run failed, 2 bad input, 3 check found a wrong gradient.";

// Fixed names of the interface that this version does not have.
static const char *const UNAVAILABLE[] = {"optimize", "growth",  "eigen",     "plan",   "bench",
                                          "--resume", "--fresh", "--profile", "--trace"};

typedef struct {
  char **next, **end;
} Arguments;

static bool is_unavailable(const char *word) {
  for (size_t i = 0; i < sizeof UNAVAILABLE / sizeof *UNAVAILABLE; i++)
    if (!strcmp(word, UNAVAILABLE[i])) return true;
  return false;
}

// Takes `--name VALUE` or `--name=VALUE`. The value is empty if it is missing.
static bool take_value(Arguments *rest, const char *word, const char *name, const char **value) {
  const size_t length = strlen(name);
  if (strncmp(word, name, length) != 0 || (word[length] && word[length] != '=')) return false;
  *value = word[length] ? word + length + 1 : rest->next < rest->end ? *rest->next++ : "";
  return true;
}

static bool take_word(Arguments *rest, Options *options, Error *error) {
  const char *word = *rest->next++, *value = word;
  if (!strcmp(word, "--help") || !strcmp(word, "-h"))
    options->command = COMMAND_HELP;
  else if (!strcmp(word, "--version"))
    options->command = COMMAND_VERSION;
  else if (!strcmp(word, "--quiet"))
    options->quiet = true;
  else if (!strcmp(word, "--pointwise"))
    options->pointwise = true;
  else if (take_value(rest, word, "--set", &value))
    options->overrides[options->override_count++] = value;
  else if (take_value(rest, word, "--out", &value))
    options->folder = value;
  else if (is_unavailable(word))
    return error_set(error, ERROR_INPUT, "nekadj: '%s' is not supported by this version", word);
  else if (word[0] == '-')
    return error_set(error, ERROR_INPUT, "nekadj: unknown option '%s'; see nekadj --help", word);
  else if (options->case_path)
    return error_set(error, ERROR_INPUT,
                     "nekadj: expected one case file, but got '%s' and '%s'; see nekadj --help",
                     options->case_path, word);
  else if (options->command == COMMAND_RUN && !strcmp(word, "check"))
    options->command = COMMAND_CHECK;
  else
    options->case_path = word;
  return *value || error_set(error, ERROR_INPUT, "nekadj: '%s' needs a value", word);
}

static const char *default_folder(Pool *pool, const Options *options) {
  const char *slash = strrchr(options->case_path, '/');
  const char *name = slash ? slash + 1 : options->case_path, *dot = strrchr(name, '.');
  const size_t length = dot && !strcasecmp(dot, ".par") ? (size_t)(dot - name) : strlen(name);
  return pool_format(pool, "%.*s%s.out", (int)length, name,
                     options->command == COMMAND_CHECK ? ".check" : "");
}

bool options_parse(int count, char **arguments, Pool *pool, Options *options, Error *error) {
  *options = (Options){.overrides = pool_take(pool, count, sizeof(const char *))};
  if (!pool_check(pool, error)) return false;
  for (Arguments rest = {arguments + 1, arguments + count}; rest.next < rest.end;) {
    if (!take_word(&rest, options, error)) return false;
    if (options->command == COMMAND_HELP || options->command == COMMAND_VERSION) return true;
  }
  if (!options->case_path) return error_set(error, ERROR_INPUT, "nekadj: no case file\n%s", USAGE);
  if (options->pointwise && options->command != COMMAND_CHECK)
    return error_set(error, ERROR_INPUT, "nekadj: --pointwise goes with the check command");
  if (!options->folder) options->folder = default_folder(pool, options);
  return pool_check(pool, error);
}
