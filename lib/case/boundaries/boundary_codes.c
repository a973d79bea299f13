#include "lib/case/boundaries/boundary_codes.h"

#include <string.h>

#include "io/case/case_value.h"
#include "io/text/text.h"

enum { CODE_WALL, CODE_VELOCITY, CODE_OUTFLOW, CODE_SYMMETRY, CODE_PERIODIC, CODE_NONE };

static const char *const CODES[] = {"W", "v", "O", "SYM", "P", NULL};

// The last words of each kind are nekRS's.
static const Choice TYPES[] = {{"wall", CODE_WALL},
                               {"W", CODE_WALL},
                               {"zeroValue", CODE_WALL},
                               {"inlet", CODE_VELOCITY},
                               {"dirichlet", CODE_VELOCITY},
                               {"v", CODE_VELOCITY},
                               {"codedFixedValue", CODE_VELOCITY},
                               {"outlet", CODE_OUTFLOW},
                               {"outflow", CODE_OUTFLOW},
                               {"O", CODE_OUTFLOW},
                               {"zeroGradient", CODE_OUTFLOW},
                               {"symmetry", CODE_SYMMETRY},
                               {"SYM", CODE_SYMMETRY},
                               {"periodic", CODE_PERIODIC},
                               {"P", CODE_PERIODIC},
                               {"none", CODE_NONE},
                               {"E", CODE_NONE},
                               {NULL, 0}};

enum { CODE_VALUE, CODE_FLUX, CODE_CONVECTION, CODE_INSULATED }; // and the last two above

static const char *const SCALAR_CODES[] = {"t", "f", "c", "I", "P", NULL};

static const Choice SCALAR_TYPES[] = {{"dirichlet", CODE_VALUE},
                                      {"inlet", CODE_VALUE},
                                      {"t", CODE_VALUE},
                                      {"codedFixedValue", CODE_VALUE},
                                      {"flux", CODE_FLUX},
                                      {"neumann", CODE_FLUX},
                                      {"f", CODE_FLUX},
                                      {"codedFixedGradient", CODE_FLUX},
                                      {"convection", CODE_CONVECTION},
                                      {"robin", CODE_CONVECTION},
                                      {"c", CODE_CONVECTION},
                                      {"insulated", CODE_INSULATED},
                                      {"outlet", CODE_INSULATED},
                                      {"symmetry", CODE_INSULATED},
                                      {"I", CODE_INSULATED},
                                      {"O", CODE_INSULATED},
                                      {"SYM", CODE_INSULATED},
                                      {"zeroGradient", CODE_INSULATED},
                                      {"periodic", CODE_PERIODIC},
                                      {"P", CODE_PERIODIC},
                                      {"none", CODE_NONE},
                                      {"E", CODE_NONE},
                                      {NULL, 0}};

// What a field's boundaryTypeMap may say.
typedef struct {
  const Choice *types;
  const char *const *codes; // by the types' values
  const char *distinct;     // letters that are other codes than they are in the other letter case
} Vocabulary;

static const Vocabulary OF_VELOCITY = {TYPES, CODES, "o"},
                        OF_SCALAR = {SCALAR_TYPES, SCALAR_CODES, "TFC"};

// Letter case matters: 'o' is an outflow whose pressure comes from the user's code. Nek5000 gives
// 'w' and 'p' no meaning of their own.
bool boundary_code_condition(const char *code, BoundaryKind *kind) {
  if (!code) return false;
  if (text_equal(code, "W"))
    *kind = BOUNDARY_WALL;
  else if (strcmp(code, "O") == 0)
    *kind = BOUNDARY_OUTFLOW;
  else if (strcmp(code, "SYM") == 0)
    *kind = BOUNDARY_SYMMETRY;
  else if (text_equal(code, "P"))
    *kind = BOUNDARY_PERIODIC;
  else
    return false;
  return true;
}

bool boundary_codes_differ(const char *a, const char *b) {
  BoundaryKind kind = BOUNDARY_WALL;
  return !text_equal(a, b) ||
         boundary_code_condition(a, &kind) != boundary_code_condition(b, &kind);
}

// `ids` is NULL for 1, 2, and so on.
static bool apply_map(const Vocabulary *words, int length, const CaseValue *types,
                      const CaseValue *ids, const Label *labels, int count, const char **codes,
                      Error *error) {
  bool given[MOST_LABELS] = {false};
  for (int i = 0; i < length; i++) {
    int type = 0;
    int64_t id = i + 1;
    if (!case_value_choice(types[i], words->types, &type, error) ||
        (ids && !case_value_count(ids[i], 1, INT32_MAX, &id, error)))
      return false;
    const char *text = types[i].text;
    // An ID that is on no face is no mistake: converters turn periodic ones into pairs.
    for (int label = 0; label < count; label++) {
      if (labels[label].id != id) continue;
      if (ids && given[label])
        return case_value_refuse(ids[i], error, "%d is listed twice", labels[label].id);
      given[label] = true;
      codes[label] = !text[1] && strchr(words->distinct, text[0]) ? text : words->codes[type];
    }
  }
  return true;
}

static bool read_map(CaseFile *file, const char *section, const char *boundary_section,
                     const Vocabulary *words, const Label *labels, int count, const char **codes,
                     Error *error) {
  const CaseValue type_map = case_value(file, section, "boundaryTypeMap");
  const CaseValue id_map = case_value(file, "MESH", "boundaryIDMap");
  if (!type_map.text)
    return !id_map.text || words != &OF_VELOCITY ||
           case_value_refuse(id_map, error, "needs [VELOCITY] boundaryTypeMap");
  const CaseValue *types = NULL, *ids = NULL;
  int length = 0, id_count = 0;
  if (!case_value_list(type_map, &length, &types, error) ||
      (id_map.text && !case_value_list(id_map, &id_count, &ids, error)))
    return false;
  if (ids && id_count != length)
    return case_value_refuse(id_map, error, "it has %d IDs, but boundaryTypeMap has %d types",
                             id_count, length);
  bool has_ids = false, joins_only = true;
  for (int label = 0; label < count; label++) has_ids |= labels[label].id > 0;
  for (int i = 0; i < length; i++)
    joins_only &= case_value_is(types[i], "periodic") || case_value_is(types[i], "P") ||
                  case_value_is(types[i], "none");
  if (!has_ids && !(joins_only && count > 0 && labels[0].is_code))
    return case_value_refuse(type_map, error,
                             "the mesh has no boundary IDs; give its conditions in [%s]",
                             boundary_section);
  return apply_map(words, length, types, ids, labels, count, codes, error);
}

bool boundary_codes_read(CaseFile *file, const Label *labels, int count, const char **codes,
                         Error *error) {
  for (int label = 0; label < count; label++)
    if (labels[label].is_code) codes[label] = labels[label].name;
  return read_map(file, "VELOCITY", "BOUNDARY", &OF_VELOCITY, labels, count, codes, error);
}

// A short map would leave its last boundaries insulated unnoticed.
static bool check_length(CaseValue map, Error *error) {
  const CaseValue of_velocity = case_value(map.file, "VELOCITY", "boundaryTypeMap"), *items = NULL;
  int length = 0, expected = 0;
  if (!map.text || !of_velocity.text) return true;
  if (!case_value_list(map, &length, &items, error) ||
      !case_value_list(of_velocity, &expected, &items, error))
    return false;
  return length == expected ||
         case_value_refuse(map, error, "it has %d types, but that of [VELOCITY] has %d", length,
                           expected);
}

bool boundary_codes_read_scalar(CaseFile *file, const char *section, const char *boundary_section,
                                const Label *labels, int count, const char **codes, Error *error) {
  return check_length(case_value(file, section, "boundaryTypeMap"), error) &&
         read_map(file, section, boundary_section, &OF_SCALAR, labels, count, codes, error);
}
