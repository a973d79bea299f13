#include "lib/case/settings_codes.h"

#include <string.h>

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

// Letter case matters: 'o' is an outflow whose pressure comes from the user's code. Nek5000 gives
// 'w' and 'p' no meaning of their own.
bool settings_code_condition(const char *code, BoundaryKind *kind) {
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

bool settings_codes_differ(const char *a, const char *b) {
  BoundaryKind kind = BOUNDARY_WALL;
  return !text_equal(a, b) ||
         settings_code_condition(a, &kind) != settings_code_condition(b, &kind);
}

// `ids` is NULL for 1, 2, and so on.
static bool apply_map(int length, const CaseValue *types, const CaseValue *ids, const Label *labels,
                      int count, const char **codes, Error *error) {
  bool given[MOST_LABELS] = {false};
  for (int i = 0; i < length; i++) {
    int type = 0;
    int64_t id = i + 1;
    if (!case_value_choice(types[i], TYPES, &type, error) ||
        (ids && !case_value_count(ids[i], 1, INT32_MAX, &id, error)))
      return false;
    // An ID that is on no face is no mistake: converters turn periodic ones into pairs.
    for (int label = 0; label < count; label++) {
      if (labels[label].id != id) continue;
      if (ids && given[label])
        return case_value_refuse(ids[i], error, "%d is listed twice", labels[label].id);
      given[label] = true;
      codes[label] = strcmp(types[i].text, "o") == 0 ? "o" : CODES[type];
    }
  }
  return true;
}

bool settings_read_codes(CaseFile *file, const Label *labels, int count, const char **codes,
                         Error *error) {
  bool has_ids = false;
  for (int label = 0; label < count; label++) {
    if (labels[label].is_code) codes[label] = labels[label].name;
    has_ids |= labels[label].id > 0;
  }
  const CaseValue type_map = case_value(file, "VELOCITY", "boundaryTypeMap");
  const CaseValue id_map = case_value(file, "MESH", "boundaryIDMap");
  if (!type_map.text)
    return !id_map.text || case_value_refuse(id_map, error, "needs [VELOCITY] boundaryTypeMap");
  const CaseValue *types = NULL, *ids = NULL;
  int length = 0, id_count = 0;
  if (!case_value_list(type_map, &length, &types, error) ||
      (id_map.text && !case_value_list(id_map, &id_count, &ids, error)))
    return false;
  if (ids && id_count != length)
    return case_value_refuse(id_map, error, "it has %d IDs, but boundaryTypeMap has %d types",
                             id_count, length);
  bool joins_only = true;
  for (int i = 0; i < length; i++)
    joins_only &= case_value_is(types[i], "periodic") || case_value_is(types[i], "P") ||
                  case_value_is(types[i], "none");
  if (!has_ids && !(joins_only && count > 0 && labels[0].is_code))
    return case_value_refuse(type_map, error,
                             "the mesh has no boundary IDs; give its conditions in [BOUNDARY]");
  return apply_map(length, types, ids, labels, count, codes, error);
}
