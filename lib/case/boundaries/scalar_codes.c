#include "lib/case/boundaries/scalar_codes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/text/text.h"
#include "lib/case/boundaries/settings_codes.h"

bool scalar_code_insulates(const char *code) {
  static const char *const CODES[] = {"", "I", "O", "ON", "SYM"};
  for (size_t i = 0; i < sizeof CODES / sizeof *CODES; i++)
    if (text_equal(code, CODES[i])) return true;
  return false;
}

// Its place among the codes, or where it belongs.
static int place_of(const ScalarCodes *codes, const char *code) {
  int place = 0;
  while (place < codes->code_count && strcmp(codes->codes[place], code) < 0) place++;
  return place;
}

static bool add_code(ScalarCodes *codes, const char *code, Error *error) {
  const int place = place_of(codes, code);
  if (place < codes->code_count && strcmp(codes->codes[place], code) == 0) return true;
  if (codes->code_count > MOST_CODES)
    return error_set(error, ERROR_INPUT, "there are more than %d different codes", MOST_CODES);
  for (int i = codes->code_count++; i > place; i--) codes->codes[i] = codes->codes[i - 1];
  codes->codes[place] = code;
  return true;
}

static bool records_agree(const FaceRecord *a, const FaceRecord *b) {
  return !strcmp(a->code, b->code) && a->numbers[0] == b->numbers[0] &&
         a->numbers[1] == b->numbers[1];
}

// Where the case itself joins two boundaries, their records are void.
static bool check_record(const InputMesh *mesh, const FaceRecord *record, bool is_first,
                         Error *error) {
  const InputFace *face = input_face(mesh, record->face);
  const char *code = record->code;
  if (!isfinite(record->numbers[0]) || !isfinite(record->numbers[1]))
    return input_face_refuse(mesh, record->face, error, "a number of its '%s' is not finite", code);
  if (record->numbers[1] < 0)
    return input_face_refuse(mesh, record->face, error, "the H of its 'C' is negative");
  if (!is_first && record[-1].face == record->face && !records_agree(record - 1, record))
    return input_face_refuse(mesh, record->face, error, "it has two records that differ");
  if (face->boundary >= 0 || scalar_code_insulates(code) || text_equal(code, "P") ||
      (face->label != NO_LABEL && !text_equal(mesh->outline.labels[face->label].name, "P")))
    return true;
  return input_face_refuse(mesh, record->face, error,
                           "it has the code '%s', but is periodic or inside the fluid", code);
}

// Only rank 0 has the faces.
static bool take_records(const InputMesh *mesh, int list, ScalarCodes *codes, Error *error) {
  for (int i = 0; i < mesh->outline.record_count; i++) {
    const FaceRecord *record = &mesh->records[i];
    if (record->list != list) continue;
    if (record->face == NO_FACE)
      return error_set(error, ERROR_INPUT, "a record names no face, or its code is no word");
    if ((mesh->elements && !check_record(mesh, record, !codes->records, error)) ||
        !add_code(codes, record->code, error))
      return false;
    if (codes->record_count++ == 0) codes->records = record;
  }
  return true;
}

// As in Nek5000, numberOfBCFields counts the velocity's list, and zero stands for all.
static bool read_records(Settings *settings, const FieldKeys *keys, ScalarCodes *codes,
                         Error *error) {
  const CaseValue limit = case_value(settings->file, "MESH", "numberOfBCFields");
  int64_t lists = 0;
  if (limit.text && !case_value_count(limit, 0, INT32_MAX, &lists, error)) return false;
  if (!settings->input || (lists > 0 && keys->list + 1 >= lists)) return true;
  codes->file_elements = settings->input->outline.element_count;
  return take_records(settings->input, keys->list, codes, error) ||
         error_prefix(error, "%s: the boundaries of [%s]: ", settings->mesh_path, keys->section);
}

static bool read_map(Settings *settings, const FieldKeys *keys, ScalarCodes *codes, Error *error) {
  const InputOutline *outline = settings->input ? &settings->input->outline : NULL;
  const Label *labels = outline ? outline->labels : settings->boundary_names;
  const int boundaries = settings->problem.boundary_count;
  const int count = outline ? outline->label_count : boundaries;
  const char *of_labels[MOST_LABELS] = {NULL};
  if (!settings_read_scalar_map(settings->file, keys, labels, count, of_labels, error))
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

bool scalar_codes_read(Settings *settings, int field, ScalarCodes *codes, Error *error) {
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

const char *scalar_codes_code(const ScalarCodes *codes, int piece) {
  const char *mapped = codes->mapped[scalar_codes_boundary(codes, piece)];
  return mapped ? mapped : codes->codes[piece % codes->code_count];
}

// The first piece that has the code, or -1.
static int find_code(const ScalarCodes *codes, const char *code) {
  for (int piece = 0; code[0] && piece < codes->piece_count; piece++)
    if (strcmp(scalar_codes_code(codes, piece), code) == 0) return piece;
  return -1;
}

bool scalar_codes_have(const ScalarCodes *codes, const char *code) {
  return find_code(codes, code) >= 0;
}

bool scalar_codes_list(const ScalarCodes *codes, const char *section, Error *error) {
  char list[256] = "";
  for (int piece = 0; piece < codes->piece_count; piece++) {
    const char *code = scalar_codes_code(codes, piece);
    if (find_code(codes, code) == piece)
      text_append(list, sizeof list, "%s%s", list[0] ? ", " : "", code);
  }
  return list[0] &&
         error_suffix(error, "\n  [%s] has the codes %s, whose letter case counts", section, list);
}

int scalar_codes_face(const ScalarCodes *codes, const Mesh *mesh, BoundaryFace face) {
  if (codes->record_count == 0) return NO_FACE;
  return 6 * (int)(mesh->element_ids[face.element] % codes->file_elements) + face.side;
}

static int compare_face(const void *face, const void *record) {
  return *(const int *)face - ((const FaceRecord *)record)->face;
}

const FaceRecord *scalar_codes_record(const ScalarCodes *codes, int face) {
  if (codes->record_count == 0) return NULL;
  return bsearch(&face, codes->records, codes->record_count, sizeof *codes->records, compare_face);
}

int scalar_codes_piece(const ScalarCodes *codes, int boundary, int face) {
  const FaceRecord *record = scalar_codes_record(codes, face);
  return boundary * codes->code_count + (record ? place_of(codes, record->code) : 0);
}
