// [TEMPERATURE_BOUNDARY] and [SCALAR01_BOUNDARY]: a scalar's condition on each piece of each
// boundary. It comes from the entry for the boundary's name, or else from that for the piece's
// code, or else from what the code means.
#include <string.h>

#include "io/case/case_stored.h"
#include "io/text/text.h"
#include "lib/case/boundaries/boundary_codes.h"
#include "lib/case/boundaries/scalar_codes.h"
#include "lib/case/settings_fields.h"

enum { INSULATED = -1 };

static const Choice CONDITIONS[] = {{"value", BOUNDARY_VALUE},
                                    {"flux", BOUNDARY_FLUX},
                                    {"convection", BOUNDARY_CONVECTION},
                                    {"insulated", INSULATED},
                                    {NULL, 0}};

static bool read_expression(CaseValue value, int dimension, VectorFunction *function,
                            Error *error) {
  return case_value_field(value, dimension, 1, function, error) &&
         (!case_stored_of(function) ||
          case_value_refuse(value, error, "it must be given by an expression, not by a file"));
}

static bool read_convection(CaseValue arguments, int dimension, BoundaryCondition *condition,
                            Error *error) {
  const CaseValue *items = NULL;
  int count = 0;
  if (!case_value_list(arguments, &count, &items, error)) return false;
  if (count != 2)
    return case_value_refuse(arguments, error,
                             "expected two values, as in convection(H, AMBIENT), not %d", count);
  if (!read_expression(items[0], dimension, &condition->transfer, error) ||
      !read_expression(items[1], dimension, &condition->value, error))
    return false;
  if (condition->transfer.unsteady)
    return case_value_refuse(arguments, error, "H may not depend on t");
  case_function_keep_nonnegative(&condition->transfer, "H");
  return true;
}

static bool read_condition(CaseValue value, int dimension, BoundaryCondition *condition,
                           Error *error) {
  CaseValue name = {0}, arguments = {0};
  int kind = 0;
  if (!case_value_call(value, &name, &arguments, error) ||
      !case_value_choice(name, CONDITIONS, &kind, error))
    return false;
  if (kind == INSULATED)
    return !arguments.text || case_value_refuse(value, error, "'%s' takes no values", name.text);
  if (!arguments.text)
    return case_value_refuse(value, error, "'%s' needs %s", name.text,
                             kind == BOUNDARY_CONVECTION
                                 ? "two values, as in convection(H, AMBIENT)"
                                 : "a value in parentheses");
  condition->kind = (BoundaryKind)kind;
  if (kind == BOUNDARY_CONVECTION) return read_convection(arguments, dimension, condition, error);
  return kind == BOUNDARY_FLUX
             ? read_expression(arguments, dimension, &condition->value, error)
             : case_value_field(arguments, dimension, 1, &condition->value, error);
}

// As in Nek5000, numberOfBCFields counts the velocity's list, and zero stands for all.
static bool read_records(Settings *settings, const FieldKeys *keys, ScalarCodes *codes,
                         Error *error) {
  const CaseValue limit = case_value(settings->file, "MESH", "numberOfBCFields");
  int64_t lists = 0;
  if (limit.text && !case_value_count(limit, 0, INT32_MAX, &lists, error)) return false;
  if (!settings->input || (lists > 0 && keys->list + 1 >= lists)) return true;
  codes->file_elements = settings->input->outline.element_count;
  return scalar_codes_take_records(codes, settings->input, keys->list, error) ||
         error_prefix(error, "%s: the boundaries of [%s]: ", settings->mesh_path, keys->section);
}

static bool read_map(Settings *settings, const FieldKeys *keys, ScalarCodes *codes, Error *error) {
  const InputOutline *outline = settings->input ? &settings->input->outline : NULL;
  const Label *labels = outline ? outline->labels : settings->boundary_names;
  const int boundaries = settings->problem.boundary_count;
  const int count = outline ? outline->label_count : boundaries;
  const char *of_labels[MOST_LABELS] = {NULL};
  if (!boundary_codes_read_scalar(settings->file, keys->section, keys->boundary_section, labels,
                                  count, of_labels, error))
    return false;
  for (int label = 0; label < count; label++) {
    const char *code = of_labels[label];
    int b = 0;
    while (b < boundaries && strcmp(settings->boundary_names[b].name, labels[label].name) != 0) b++;
    if (b < boundaries)
      codes->mapped[b] = code;
    else if (code && !scalar_code_insulates(code) && !text_equal(code, "P"))
      return case_value_refuse(
          case_value(settings->file, keys->section, "boundaryTypeMap"), error,
          "'%s' is periodic or inside the fluid, and cannot have the code '%s'", labels[label].name,
          code);
  }
  return true;
}

static bool read_codes(Settings *settings, int field, ScalarCodes *codes, Error *error) {
  const FieldKeys *keys = settings_field_keys(settings, field);
  const int boundaries = settings->problem.boundary_count;
  *codes = (ScalarCodes){.code_count = 1, .codes = {""}};
  if (!read_records(settings, keys, codes, error)) return false;
  codes->piece_count = boundaries * codes->code_count;
  codes->mapped = pool_take(&settings->pool, boundaries, sizeof *codes->mapped);
  codes->recorded = pool_take(&settings->pool, codes->piece_count, sizeof *codes->recorded);
  if (!pool_check(&settings->pool, error) || !read_map(settings, keys, codes, error)) return false;
  for (int piece = 0; piece < codes->piece_count; piece++) {
    const char *code = scalar_codes_code(codes, piece);
    codes->recorded[piece] = !codes->mapped[scalar_codes_boundary(codes, piece)] &&
                             strlen(code) == 1 && strchr("TFC", code[0]);
  }
  return true;
}

typedef struct {
  Settings *settings;
  const FieldKeys *keys;
  const ScalarCodes *codes;
  BoundaryCondition *conditions; // [piece]
  const char **names;            // [boundary]: the key that names it
  bool *given;                   // [piece]: by an entry
} Reader;

// Finds the boundary that a key names, if it is not only a code.
static bool find_boundary(const Reader *reader, CaseValue value, int *boundary, Error *error) {
  CaseValue name = value;
  name.text = value.key;
  if (!settings_read_boundary_name(reader->settings, name, boundary, error)) {
    *boundary = BY_CODE;
    return scalar_codes_have(reader->codes, value.key) ||
           scalar_codes_list(reader->codes, reader->keys->section, error);
  }
  const char *earlier = reader->names[*boundary];
  reader->names[*boundary] = value.key;
  return !earlier || case_file_refuse(value.file, value.section, value.key, error,
                                      "'%s' and '%s' are the same boundary", earlier, value.key);
}

static bool check_solver(Settings *settings, CaseValue value, const VectorFunction *transfer,
                         Error *error) {
  settings->inseparable |= transfer->evaluate && !transfer->uniform;
  return !settings->inseparable || settings->dimension == 2 || !settings->solver ||
         !settings->solver->suits_box ||
         case_value_refuse(value, error,
                           "in 3D, solver = %s needs an H that is constant on each side",
                           settings->solver->name);
}

static bool read_entry(const Reader *reader, CaseValue value, Error *error) {
  const ScalarCodes *codes = reader->codes;
  BoundaryCondition condition = {.kind = BOUNDARY_FLUX};
  int named = 0;
  if (case_value_is(value, "periodic"))
    return case_value_refuse(
        value, error, "a scalar is periodic wherever [BOUNDARY] says so; leave this line out");
  if (!find_boundary(reader, value, &named, error) ||
      !read_condition(value, reader->settings->dimension, &condition, error))
    return false;
  for (int piece = 0; piece < codes->piece_count; piece++) {
    const int boundary = scalar_codes_boundary(codes, piece);
    if (boundary != named &&
        (reader->names[boundary] || strcmp(scalar_codes_code(codes, piece), value.key) != 0))
      continue;
    reader->conditions[piece] = condition;
    reader->given[piece] = true;
  }
  return check_solver(reader->settings, value, &condition.transfer, error);
}

// Refuses a piece that has faces, and whose code needs an entry that it does not have.
static bool check_piece(const Reader *reader, int piece, Error *error) {
  const char *code = scalar_codes_code(reader->codes, piece);
  const int boundary = scalar_codes_boundary(reader->codes, piece);
  const char *name = reader->settings->boundary_names[boundary].name;
  // [BOUNDARY] may cut the file's periodic pairs.
  if (reader->given[piece] || reader->codes->recorded[piece] || scalar_code_insulates(code) ||
      (text_equal(code, "P") && text_equal(name, "P")))
    return true;
  const char *meaning = text_equal(code, "P")   ? ", but only the velocity can make it periodic"
                        : text_equal(code, "r") ? ", which is radiation and is not supported"
                                                : "";
  const char *form = text_equal(code, "t")                            ? "value(...)"
                     : text_equal(code, "f")                          ? "flux(...)"
                     : text_equal(code, "c") || text_equal(code, "r") ? "convection(H, AMBIENT)"
                                                                      : "insulated";
  return case_file_refuse(reader->settings->file, reader->keys->section,
                          reader->codes->mapped[boundary] ? "boundaryTypeMap" : NULL, error,
                          "[%s] has the code '%s' on the boundary '%s'%s; give it a condition in "
                          "[%s], as in '%s = %s'",
                          reader->keys->section, code, name, meaning,
                          reader->keys->boundary_section, code, form);
}

// Only rank 0 has the faces.
static bool check_pieces(const Reader *reader, Error *error) {
  const ScalarCodes *codes = reader->codes;
  const InputMesh *mesh = reader->settings->input;
  for (int piece = 0; piece < codes->piece_count; piece += codes->code_count)
    if (!check_piece(reader, piece, error)) return false;
  for (int i = 0; i < codes->record_count && mesh->elements; i++) {
    const int face = codes->records[i].face, boundary = input_face(mesh, face)->boundary;
    if (boundary >= 0 && !check_piece(reader, scalar_codes_piece(codes, boundary, face), error))
      return false;
  }
  return true;
}

static bool read_scalar(Settings *settings, int field, Error *error) {
  ScalarCodes *codes = &settings->codes[field - 1];
  if (!read_codes(settings, field, codes, error)) return false;
  Pool *pool = &settings->pool;
  const Reader reader = {settings,
                         settings_field_keys(settings, field),
                         codes,
                         pool_take(pool, codes->piece_count, sizeof *reader.conditions),
                         pool_take(pool, settings->problem.boundary_count, sizeof *reader.names),
                         pool_take(pool, codes->piece_count, sizeof *reader.given)};
  if (!pool_check(pool, error)) return false;
  settings_scalar(settings, field)->boundaries = reader.conditions;
  const BoundaryCondition *of_velocity = settings->problem.velocity.boundaries;
  for (int piece = 0; piece < codes->piece_count; piece++)
    reader.conditions[piece].kind =
        of_velocity[scalar_codes_boundary(codes, piece)].kind == BOUNDARY_PERIODIC
            ? BOUNDARY_PERIODIC
            : BOUNDARY_FLUX;
  const char *section = reader.keys->boundary_section, *key = NULL;
  for (int index = 0; (key = case_file_key(settings->file, section, index)) != NULL; index++)
    if (!read_entry(&reader, case_value(settings->file, section, key), error)) return false;
  for (int piece = 0; piece < codes->piece_count; piece++)
    codes->recorded[piece] &= !reader.given[piece];
  return check_pieces(&reader, error);
}

bool settings_read_scalar_boundaries(Settings *settings, Error *error) {
  const int count = settings->problem.scalar_count;
  settings->codes = pool_take(&settings->pool, count, sizeof *settings->codes);
  if (!pool_check(&settings->pool, error)) return false;
  for (int field = 1; field <= count; field++)
    if (!read_scalar(settings, field, error)) return false;
  return true;
}
