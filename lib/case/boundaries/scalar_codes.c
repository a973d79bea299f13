#include "lib/case/boundaries/scalar_codes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/text/text.h"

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
bool scalar_codes_take_records(ScalarCodes *codes, const InputMesh *mesh, int list, Error *error) {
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
