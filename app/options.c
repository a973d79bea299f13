#include "app/options.h"

#include <string.h>

#include "io/case/case_file.h"

const char USAGE[] =
    "usage: [mpirun] nekadj [COMMAND] CASE.par [OPTION...]\n"
    "\n"
    "  nekadj CASE.par          run the flow; then its gradient, if the case has an [OBJECTIVE]\n"
    "  nekadj check CASE.par    compare the gradient with finite differences\n"
    "  nekadj optimize CASE.par minimize or maximize the objective over the controls\n"
    "  nekadj growth CASE.par   find the largest linear energy growth about the initial field\n"
    "  nekadj eigen CASE.par    find the leading direct and adjoint modes about the initial field\n"
    "  nekadj steady CASE.par   find a steady flow, stable or not, from the initial field; with\n"
    "                           an [OBJECTIVE], its gradient\n"
    "  nekadj orbit CASE.par    find a periodic flow; the run's length is the first guess of the\n"
    "                           period\n"
    "  nekadj resolvent CASE.par\n"
    "                           find the harmonic forces that the initial field amplifies most\n"
    "  nekadj plan CASE.par     predict the strides, memory, disk and time of a run\n"
    "  nekadj plan NUMBERS      the same for any solver and machine\n"
    "  nekadj bench [NAME...]   all, or: kernels, orders, sizes, scaling, counts, meshes, design\n"
    "\n"
    "  --set SECTION.key=value  override a key of the case; an empty value removes it\n"
    "  --out DIR                the output folder (CASE.out, or CASE.COMMAND.out)\n"
    "  --resume                 continue the folder's run, or start it if there is none\n"
    "  --fresh                  start anew, even over an unfinished run\n"
    "  --pointwise              with check: difference every nodal value of a small case\n"
    "  --json                   with plan and bench: print JSON\n"
    "  --profile                print where the time went, and write TAU profiles\n"
    "  --trace                  write trace.json, for Perfetto\n"
    "  --quiet                  print only warnings and errors\n"
    "  --help, --version\n"
    "\n"
    "NUMBERS are of all ranks together, and only the first is required:\n"
    "  --steps N                also for a case whose length is not known ahead\n"
    "  --snapshots C            the memory, in snapshots (50)\n"
    "  --size BYTES             of a snapshot (1GB)\n"
    "  --tape-size BYTES        of what one adjoint step reads (a whole snapshot)\n"
    "  --bandwidth RATE         of the disk, such as 2GB/s (unlimited)\n"
    "  --step-time SECONDS      of a forward step (1)\n"
    "  --adjoint-time SECONDS   of an adjoint step (that of a forward step)\n"
    "  --rerun                  the adjoint must run each step again to reverse it\n"
    "  --open-ended             the run learns its length only at its end\n"
    "\n"
    "Exit codes: 0 done, 1 the run failed, 2 bad input, 3 check found a wrong gradient,\n"
    "75 suspended by SIGUSR1 or wallTime.";

const char *const NUMBER_OPTIONS[] = {[NUMBER_STEPS] = "--steps",
                                      [NUMBER_SNAPSHOTS] = "--snapshots",
                                      [NUMBER_SIZE] = "--size",
                                      [NUMBER_TAPE_SIZE] = "--tape-size",
                                      [NUMBER_BANDWIDTH] = "--bandwidth",
                                      [NUMBER_STEP_TIME] = "--step-time",
                                      [NUMBER_ADJOINT_TIME] = "--adjoint-time"};

const char *const BENCHMARK_NAMES[] = {"sizes",  "kernels", "orders", "scaling",
                                       "counts", "meshes",  "design"};

static const char *const COMMAND_WORDS[] = {
    [COMMAND_RUN] = "",          [COMMAND_CHECK] = "check",         [COMMAND_OPTIMIZE] = "optimize",
    [COMMAND_GROWTH] = "growth", [COMMAND_EIGEN] = "eigen",         [COMMAND_STEADY] = "steady",
    [COMMAND_ORBIT] = "orbit",   [COMMAND_RESOLVENT] = "resolvent", [COMMAND_PLAN] = "plan",
    [COMMAND_BENCH] = "bench"};

typedef struct {
  char **next, **end;
} Arguments;

// Takes `--name VALUE` or `--name=VALUE`. The value is empty if it is missing.
static bool take_value(Arguments *rest, const char *word, const char *name, const char **value) {
  const size_t length = strlen(name);
  if (strncmp(word, name, length) != 0 || (word[length] && word[length] != '=')) return false;
  *value = word[length] ? word + length + 1 : rest->next < rest->end ? *rest->next++ : "";
  return true;
}

static bool take_switch(const char *word, Options *options) {
  const struct {
    const char *name;
    bool *set;
  } switches[] = {{"--quiet", &options->quiet},
                  {"--resume", &options->resume},
                  {"--fresh", &options->fresh},
                  {"--pointwise", &options->pointwise},
                  {"--json", &options->json},
                  {"--rerun", &options->rerun},
                  {"--profile", &options->profile},
                  {"--trace", &options->trace},
                  {"--open-ended", &options->open_ended}};
  for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
    if (!strcmp(word, switches[i].name)) return *switches[i].set = true;
  return false;
}

static bool take_command(const char *word, Options *options) {
  if (options->command != COMMAND_RUN) return false;
  for (size_t i = COMMAND_RUN + 1; i < sizeof COMMAND_WORDS / sizeof *COMMAND_WORDS; i++)
    if (!strcmp(word, COMMAND_WORDS[i])) options->command = (Command)i;
  return options->command != COMMAND_RUN;
}

static bool take_benchmark(const char *word, Options *options, Error *error) {
  for (int i = 0; i < BENCHMARKS; i++)
    if (!strcmp(word, BENCHMARK_NAMES[i])) return options->benchmarks |= 1U << i;
  return error_set(error, ERROR_INPUT, "nekadj: there is no benchmark '%s'; see nekadj --help",
                   word);
}

static bool take_word(Arguments *rest, Options *options, Error *error) {
  const char *word = *rest->next++, *value = word;
  int number = 0;
  while (number < NUMBER_COUNT && !take_value(rest, word, NUMBER_OPTIONS[number], &value)) number++;
  if (number < NUMBER_COUNT)
    options->numbers[number] = value;
  else if (!strcmp(word, "--help") || !strcmp(word, "-h"))
    options->command = COMMAND_HELP;
  else if (!strcmp(word, "--version"))
    options->command = COMMAND_VERSION;
  else if (take_switch(word, options))
    return true;
  else if (take_value(rest, word, "--set", &value))
    options->overrides[options->override_count++] = value;
  else if (take_value(rest, word, "--out", &value))
    options->folder = value;
  else if (word[0] == '-')
    return error_set(error, ERROR_INPUT, "nekadj: unknown option '%s'; see nekadj --help", word);
  else if (options->command == COMMAND_BENCH)
    return take_benchmark(word, options, error);
  else if (options->case_path)
    return error_set(error, ERROR_INPUT,
                     "nekadj: expected one case file, but got '%s' and '%s'; see nekadj --help",
                     options->case_path, word);
  else if (!take_command(word, options))
    options->case_path = word;
  return *value || error_set(error, ERROR_INPUT, "nekadj: '%s' needs a value", word);
}

static const char *default_folder(Pool *pool, const Options *options) {
  const char *stem = case_path_stem(pool, options->case_path);
  const char *command = COMMAND_WORDS[options->command];
  return stem ? pool_format(pool, "%s%s%s.out", stem, *command ? "." : "", command) : NULL;
}

static bool only_if(bool allowed, bool given, const char *option, const char *place, Error *error) {
  return allowed || !given ||
         error_set(error, ERROR_INPUT, "nekadj: %s goes with %s", option, place);
}

static bool check_combination(const Options *options, Error *error) {
  const bool plan = options->command == COMMAND_PLAN, bare = plan && !options->case_path;
  const bool bench = options->command == COMMAND_BENCH;
  const char *const without_case = "the plan command, without a case";
  if (bare && !options->numbers[NUMBER_STEPS])
    return error_set(error, ERROR_INPUT, "nekadj: plan needs a case file, or --steps\n%s", USAGE);
  if (!bare && !bench && !options->case_path)
    return error_set(error, ERROR_INPUT, "nekadj: no case file\n%s", USAGE);
  if (options->resume && options->fresh)
    return error_set(error, ERROR_INPUT, "nekadj: give either --resume or --fresh");
  for (int i = NUMBER_STEPS + 1; i < NUMBER_COUNT; i++)
    if (!only_if(bare, options->numbers[i], NUMBER_OPTIONS[i], without_case, error)) return false;
  return only_if(bare, options->rerun, "--rerun", without_case, error) &&
         only_if(bare, options->open_ended, "--open-ended", without_case, error) &&
         only_if(plan, options->numbers[NUMBER_STEPS], "--steps", "the plan command", error) &&
         only_if(plan || bench, options->json, "--json", "the plan and bench commands", error) &&
         only_if(!plan && !bench, options->profile || options->trace,
                 options->profile ? "--profile" : "--trace", "the commands that run a case",
                 error) &&
         only_if(options->command == COMMAND_CHECK, options->pointwise, "--pointwise",
                 "the check command", error);
}

bool options_parse(int count, char **arguments, Pool *pool, Options *options, Error *error) {
  *options = (Options){.overrides = pool_take(pool, count, sizeof(const char *))};
  if (!pool_check(pool, error)) return false;
  for (Arguments rest = {arguments + 1, arguments + count}; rest.next < rest.end;) {
    if (!take_word(&rest, options, error)) return false;
    if (options->command == COMMAND_HELP || options->command == COMMAND_VERSION) return true;
  }
  if (!check_combination(options, error)) return false;
  if (!options->folder && options->command == COMMAND_BENCH) options->folder = "bench.out";
  if (!options->folder && options->case_path) options->folder = default_folder(pool, options);
  return pool_check(pool, error);
}

const char *options_command_name(const Options *options) {
  static const char *const NAMES[COMMAND_VERSION + 1] = {
      [COMMAND_CHECK] = "nekadj check",        [COMMAND_OPTIMIZE] = "nekadj optimize",
      [COMMAND_GROWTH] = "nekadj growth",      [COMMAND_EIGEN] = "nekadj eigen",
      [COMMAND_STEADY] = "nekadj steady",      [COMMAND_ORBIT] = "nekadj orbit",
      [COMMAND_RESOLVENT] = "nekadj resolvent"};
  if (options->pointwise) return "nekadj check --pointwise";
  return NAMES[options->command] ? NAMES[options->command] : "nekadj";
}

bool options_command_searches(const Options *options) {
  const Command command = options->command;
  return command == COMMAND_GROWTH || command == COMMAND_EIGEN || command == COMMAND_STEADY ||
         command == COMMAND_ORBIT || command == COMMAND_RESOLVENT;
}
