#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "io/case/case_formulas.h"
#include "io/text/text.h"
#include "support/support.h"

static CaseFile *parse(const char *text, int override_count, const char *const *overrides) {
  Error error;
  CaseFile *file = NULL;
  assert_succeeds(
      case_file_parse("a.par", text, strlen(text), override_count, overrides, &file, &error),
      &error);
  return file;
}

// Also destroys the file.
static void expect_printed(CaseFile *file, const char *expected) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  case_file_print(file, stream);
  fclose(stream);
  assert_string_equal(text, expected);
  free(text);
  case_file_destroy(&file);
}

static void expect_refusal(const char *text, const char *override, const char *message) {
  Error error;
  CaseFile *file = NULL;
  assert_false(
      case_file_parse("a.par", text, strlen(text), override != NULL, &override, &file, &error));
  assert_null(file);
  assert_int_equal(error.kind, ERROR_INPUT);
  assert_string_equal(error.message, message);
}

static void reads_files_as_people_type_them(void **state) {
  (void)state;
  Pool pool = {0};
  const char *const texts[] = {
      "[GENERAL]\ndt = 0.1\n[MESH]\nelements = 4, 2",
      "[mesh]\nELEMENTS=4, 2\n[General]\nDt: 0.1\n",
      "\xEF\xBB\xBF[GENERAL]\r\ndt = 0.1\r\n\r\n[MESH]\r\nelements = 4, 2\r\n",
      "[GENERAL]\rdt = 0.1\r[MESH]\relements = 4, 2\r",
      "  [ GENERAL ]\t\n\tdt\t=\t0.1 \n [MESH]\n    elements\302\240= 4,\302\2402\n",
      "; it's \xC3\xA9 \xE9\n[GENERAL] # [\ndt = 0.1# \\\n[MESH];\nelements = 4, 2 ; x = \"",
      "[GENERAL]\ndt = \"0.1\" # c\n[MESH]\nelements = '4, \\\n2'\n",
      "[GENERAL]\ndt = \\\n  0.1\n[MESH]\nelements = 4,\\ # more\r\n 2\n",
      "[_mine]\na = 1\na =\n[GENERAL]\n[OBJECTIVE]\n[MESH]\nelements = 4, 2\n[GENERAL]\ndt = 0.1",
      pool_format(&pool, "#%9999s\n[GENERAL]\ndt%999s%9999s\n[MESH]\nelements = 4, 2", "dt = 7",
                  "=", "0.1")};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    expect_printed(parse(texts[i], 0, NULL), "[GENERAL]\ndt = 0.1\n\n[MESH]\nelements = 4, 2\n");
  pool_free(&pool);
}

static void quotes_protect_a_value(void **state) {
  (void)state;
  const char *text = "[CHECKPOINT]\ndirectory = \" run #2; \"\"it's\"\" \\\"\n";
  CaseFile *file = parse(text, 0, NULL);
  assert_string_equal(case_value(file, "CHECKPOINT", "directory").text, " run #2; \"it's\" \\");
  expect_printed(file, text);
}

static void refuses_bad_syntax(void **state) {
  (void)state;
  const char *const cases[][2] = {
      {"dt = 1", "a.par:1: 'dt' comes before any [SECTION]"},
      {"[GENERAL]\r\n\r\ndt 1", "a.par:3: expected 'key = value' or '[SECTION]'"},
      {"[GENERAL\n", "a.par:1: the section's name lacks its ']'"},
      {"[GENERAL]\n = 1", "a.par:2: expected 'key = value' or '[SECTION]'"},
      {"[GENERAL] dt = 1", "a.par:1: unexpected text after the section's name"},
      {"[GENERAL]\ndt = \"1\nnumSteps = 1", "a.par:2: the closing quote is missing"},
      {"[GENERAL]\ndt = \"1\"0", "a.par:2: unexpected text after the closing quote"},
      {"[GENERAL]\ndt = # later", "a.par:2: dt: a value is missing"},
      {"[GENERAL]\ndt = 1\\\n0\n[general]\nDT = 2",
       "a.par:5: duplicate key 'DT' in [general]; it is also on line 2"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    expect_refusal(cases[i][0], NULL, cases[i][1]);
  Error error;
  CaseFile *file = NULL;
  assert_false(case_file_parse("a.par", "\xFF\xFE[\0G\0", 6, 0, NULL, &file, &error));
  assert_string_equal(error.message, "a.par: not a text file; if it is UTF-16, save it as UTF-8");
}

static void names_are_refused_rather_than_cut(void **state) {
  (void)state;
  Pool pool = {0};
  const char *longest = pool_format(&pool, "[_%047d]\n%0198d = 1\n[GENERAL]\ndt = 1", 0, 0);
  expect_printed(parse(longest, 0, NULL), "[GENERAL]\ndt = 1\n");
  expect_refusal(pool_format(&pool, "[_%048d]", 0), NULL,
                 "a.par:1: the section's name is too long");
  expect_refusal(pool_format(&pool, "[_]\n%0199d = 1", 0), NULL,
                 "a.par:2: the key's name is too long");
  pool_free(&pool);
}

static void refuses_what_is_unknown_or_unsupported(void **state) {
  (void)state;
  const char *const cases[][2] = {
      {"[velocity]\nviscocity = 1",
       "a.par:2: unknown key 'viscocity' in [VELOCITY]; did you mean 'viscosity'?"},
      {"[VELOCITY]\ncolor = 1",
       "a.par:2: unknown key 'color' in [VELOCITY]; remove it, or move it to [PARAMETERS]"},
      {"[MESH]\ndt = 1", "a.par:2: unknown key 'dt' in [MESH]; it belongs in [GENERAL]"},
      {"\n[BOUNDRY]", "a.par:2: unknown section [BOUNDRY]; did you mean 'BOUNDARY'?"},
      {"[CVODE]", "a.par:1: [CVODE] is not supported by this version; remove it, as scalars are "
                  "stepped with the velocity"},
      {"[SCALAR01]\nconductivity = 1",
       "a.par:2: unknown key 'conductivity' in [SCALAR01]; it belongs in [TEMPERATURE]"},
      {"[GENERAL]\ninitialDt = 1", "a.par:2: 'initialDt' in [GENERAL] is not supported by this "
                                   "version; remove it, as variableDt chooses the first step too"},
      {"[PROBLEMTYPE]\nstressFormulation = yes",
       "a.par:2: 'stressFormulation = yes' in [PROBLEMTYPE] "
       "is not supported by this version; only "
       "'no' is; a constant viscosity needs no other form"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    expect_refusal(cases[i][0], NULL, cases[i][1]);
}

static void one_message_has_every_refusal(void **state) {
  (void)state;
  expect_refusal(
      "[GENERAL]\nnumStep = 1\ndt = 1\n[CASEDATA]\na = 1\nb = 2\n[MESH]\nhrefine = 2\n[REMARKS]",
      "MESH.dt=1",
      "a.par:2: unknown key 'numStep' in [GENERAL]; did you mean 'numSteps'?\n"
      "a.par:4: unknown section [CASEDATA]; use [PARAMETERS]\n"
      "a.par:8: 'hrefine' in [MESH] is not supported by this version; refine the mesh "
      "itself, or raise polynomialOrder\n"
      "a.par:9: unknown section [REMARKS]; remove it, or start its name with '_'\n"
      "--set MESH.dt=1: unknown key 'dt' in [MESH]; it belongs in [GENERAL]");
}

static void refusals_without_room_are_counted(void **state) {
  (void)state;
  for (int count = 30; count <= 300; count += 270) {
    char text[4096] = "[MESH]\n";
    for (int i = 0; i < count; i++) text_append(text, sizeof text, "key%d = 1\n", i);
    Error error;
    CaseFile *file = NULL;
    assert_false(case_file_parse("a.par", text, strlen(text), 0, NULL, &file, &error));
    int told = 0;
    for (const char *c = error.message; *c; c++) told += *c == '\n';
    char rest[64];
    snprintf(rest, sizeof rest, "\nand %d more: key%d (line %d), ", count - told, told, told + 2);
    assert_non_null(strstr(error.message, rest));
    assert_string_equal(strrchr(error.message, ','), count == 30 ? ", key29 (line 31)" : ", ...");
  }
}

static void a_version_may_come_first(void **state) {
  (void)state;
  expect_printed(parse("parVersion = 1.0\n[GENERAL]\ndt = 1", 0, NULL),
                 "[GENERAL]\ndt = 1\nparVersion = 1.0\n");
}

static void accepts_harmless_nek5000_keys(void **state) {
  (void)state;
  const char *text = "[GENERAL]\nfiltering = no\nuserParam07 = 3\n\n"
                     "[PROBLEMTYPE]\nequation = incompns\nstressFormulation = off\n\n"
                     "[PRESSURE]\npreconditioner = semg_xxt\n";
  expect_printed(parse(text, 0, NULL), text);
}

static void overrides_replace_add_and_remove(void **state) {
  (void)state;
  const char *const overrides[] = {"general.DT=2",       "GENERAL.dt = '3'",
                                   "GENERAL.filtering=", "GENERAL.endTime=",
                                   "OBJECTIVE.type=",    "BOUNDARY.ymax=velocity(x==1,0)",
                                   "PARAMETERS.new=0.5"};
  CaseFile *file =
      parse("[GENERAL]\ndt = 1\nfiltering = hpfrt\n[OBJECTIVE]\ntype = energy", 7, overrides);
  assert_false(case_file_has(file, "OBJECTIVE", NULL));
  assert_true(case_file_has(file, "BOUNDARY", "ymax"));
  expect_printed(file, "[GENERAL]\ndt = 3\n\n[PARAMETERS]\nnew = 0.5\n\n"
                       "[BOUNDARY]\nymax = velocity(x==1,0)\n");
  expect_refusal("", "dt=0.1", "--set dt=0.1: expected SECTION.key=value, on one line");
  expect_refusal("", "BOUNDARY.wall #2=wall",
                 "--set BOUNDARY.wall #2=wall: a key cannot hold ':', '#' or ';', or start with "
                 "'['; call a boundary of such a name by its ID, as in 'id3'");
  expect_refusal(
      "", "GENERAL.numStep=",
      "--set GENERAL.numStep=: unknown key 'numStep' in [GENERAL]; did you mean 'numSteps'?");
}

static void refusals_name_the_place(void **state) {
  (void)state;
  CaseFile *file = parse("[GENERAL]\ndt = 1\nendTime = 2", 1, (const char *[]){"GENERAL.dt=3"});
  assert_string_equal(case_value(file, "GENERAL", "solver").text, "auto");
  assert_false(case_file_has(file, "GENERAL", "solver"));
  const char *const cases[][2] = {{"endTime", "a.par:3: cause 7"},
                                  {"dt", "--set GENERAL.dt=3: cause 7"},
                                  {"solver", "a.par: cause 7"},
                                  {"numSteps", "a.par: cause 7"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    Error error;
    assert_false(case_file_refuse(file, "GENERAL", cases[i][0], &error, "cause %d", 7));
    assert_string_equal(error.message, cases[i][1]);
  }
  case_file_destroy(&file);
}

static void parameters_use_one_another(void **state) {
  (void)state;
  CaseFile *file =
      parse("[PARAMETERS]\na = B*c\nb = c + 1\nc = 9", 1, (const char *[]){"PARAMETERS.C=2"});
  Error error;
  double value = 0;
  assert_succeeds(case_value_number(case_value(file, "PARAMETERS", "A"), &value, &error), &error);
  assert_near(value, 6, 0);
  case_file_destroy(&file);
  const char *const cases[][2] = {
      {"[PARAMETERS]\na = b\nb = c\nc = b", "a.par:3: b: it depends on itself: b -> c -> b"},
      {"[PARAMETERS]\na = a + 1", "a.par:2: a: it depends on itself: a -> a"},
      {"[PARAMETERS]\na = 2*t", "a.par:2: a: a constant cannot depend on 't'"},
      {"[PARAMETERS]\na = b\nb = 1/0", "a.par:3: b: the value is not finite"},
      {"[PARAMETERS]\nT = 1", "a.par:2: T: a parameter may not take the name of a variable"},
      {"[PARAMETERS]\nforce = 1",
       "a.par:2: force: a parameter may not take the name of a built-in control"},
      {"[PARAMETERS]\nexp = 1",
       "a.par:2: exp: a parameter may not take the name of a built-in function or constant"},
      {"[PARAMETERS]\na-b = 1",
       "a.par:2: a-b: a parameter's name is a letter followed by letters, digits or '_'"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    expect_refusal(cases[i][0], NULL, cases[i][1]);
}

static void formulas_follow_a_parameter_that_comes_later(void **state) {
  (void)state;
  CaseFile *file = parse("[PARAMETERS]\na = b*c\nb = c + 1\nC = 2\ne = 1\n"
                         "[VELOCITY]\nviscosity = 1e-1*a\nforce = file(c.h5:/c)",
                         0, NULL);
  Error error;
  double viscosity = 0, slope = 0;
  assert_succeeds(
      case_formulas_follow(case_value(file, "VELOCITY", "viscosity"), &viscosity, &error), &error);
  assert_int_equal(case_parameter_find(file, "x"), -1);
  const int e = case_parameter_find(file, "e"), c = case_parameter_find(file, "c");
  assert_string_equal(case_parameter_name(file, c), "C");
  case_formulas_choose(file, 1, &c);
  assert_succeeds(case_formulas_shift(file, (double[]){2}, &error), &error);
  assert_near(viscosity, 2, 1e-15);
  assert_succeeds(case_formulas_differentiate(file, &viscosity, 1, &slope, &error), &error);
  assert_near(slope, 0.9, 1e-15);

  unsigned marks[4] = {0};
  case_parameters_mark(file, "VELOCITY", NULL, 1, marks);
  case_parameters_mark(file, "VELOCITY", "force", 2, marks);
  assert_int_equal(marks[c], 1);
  assert_int_equal(marks[e], 0);
  case_file_destroy(&file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_files_as_people_type_them),
      cmocka_unit_test(quotes_protect_a_value),
      cmocka_unit_test(refuses_bad_syntax),
      cmocka_unit_test(names_are_refused_rather_than_cut),
      cmocka_unit_test(refuses_what_is_unknown_or_unsupported),
      cmocka_unit_test(one_message_has_every_refusal),
      cmocka_unit_test(refusals_without_room_are_counted),
      cmocka_unit_test(a_version_may_come_first),
      cmocka_unit_test(accepts_harmless_nek5000_keys),
      cmocka_unit_test(overrides_replace_add_and_remove),
      cmocka_unit_test(refusals_name_the_place),
      cmocka_unit_test(parameters_use_one_another),
      cmocka_unit_test(formulas_follow_a_parameter_that_comes_later)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
