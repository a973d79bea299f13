// Nek5000's .re2: a header, the elements' corners, their curves, and each field's boundaries.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/mesh/mesh_file.h"
#include "io/text/text.h"

enum { HEADER_BYTES = 80, RECORD_WORDS = 8, MILLION = 1000000 };

// Our side for each of Nek5000's faces, and the lattice point in the middle of each of its edges.
static const int SIDES[6] = {2, 1, 3, 0, 4, 5};
static const int MIDPOINTS[12] = {1, 5, 7, 3, 19, 23, 25, 21, 9, 11, 17, 15};

typedef struct {
  Bytes *bytes;
  InputMesh *mesh;
  int width;        // of a word
  int64_t elements; // the fluid's come first, and the rest are skipped
  int64_t fields;   // lists of boundaries, or -1 if the header does not say
  uint32_t *given;  // [element]: the lattice points that the file gives
} Reader;

// A curve, or a boundary.
typedef struct {
  size_t start;
  int element, side; // from 0
  double reals[5];
  char code[4];
} Record;

static bool read_header(Reader *reader, Pool *pool) {
  Bytes *bytes = reader->bytes;
  if (!bytes_take(bytes, HEADER_BYTES)) return false;
  Bytes text = {.data = bytes->data, .size = HEADER_BYTES, .error = bytes->error, .next = 5};
  const int version = memcmp(bytes->data, "#v00", 4) == 0 ? bytes->data[4] - '0' : 0;
  if (version < 1 || version > 4)
    return bytes_refuse(bytes, "'%.5s' is not one of the versions #v001 to #v004", bytes->data);
  reader->width = version == 1 ? 4 : 8;
  reader->elements =
      bytes_within(&text, bytes_text_real(&text), 1, INT32_MAX, "the number of elements");
  const int dimension = (int)bytes_within(&text, bytes_text_real(&text), 2, 3, "the dimension");
  const int64_t fluid = bytes_within(&text, bytes_text_real(&text), 1, reader->elements,
                                     "the number of fluid elements");
  reader->fields = version < 4 ? -1
                               : bytes_within(&text, fabs(bytes_text_real(&text)), 0, MILLION,
                                              "the number of boundary fields");
  const size_t element_bytes = (size_t)reader->width * (1 + (dimension << dimension));
  return !text.failed && bytes_read_order(bytes) &&
         bytes_expect(bytes, reader->elements, element_bytes) &&
         input_mesh_allocate(reader->mesh, pool, dimension, fluid, bytes->error);
}

static bool read_corners(Reader *reader) {
  Bytes *bytes = reader->bytes;
  const InputOutline *outline = &reader->mesh->outline;
  for (int element = 0; element < reader->elements; element++) {
    bytes_take(bytes, (size_t)reader->width); // the group
    for (int axis = 0; axis < outline->dimension; axis++)
      for (int corner = 0; corner < 1 << outline->dimension; corner++) {
        const double x = bytes_coordinate(bytes, bytes_real(bytes, reader->width));
        if (element < outline->element_count)
          reader->mesh->elements[element].shape.points[shape_corner(corner)].x[axis] = x;
      }
  }
  return !bytes->failed;
}

static int64_t read_whole(Reader *reader, int64_t least, int64_t most, const char *what) {
  Bytes *bytes = reader->bytes;
  const double number = reader->width == 4 ? (double)bytes_integer(bytes, 4) : bytes_real(bytes, 8);
  return bytes_within(bytes, number, least, most, what);
}

static int64_t read_record_count(Reader *reader) {
  const int64_t count = read_whole(reader, 0, 12 * reader->elements, "a count of records");
  return bytes_expect(reader->bytes, count, RECORD_WORDS * (size_t)reader->width) ? count : 0;
}

// Later messages name the record's first byte.
static bool read_record(Reader *reader, int sides, Record *record) {
  Bytes *bytes = reader->bytes;
  *record = (Record){.start = bytes->next};
  record->element = (int)read_whole(reader, 1, reader->elements, "an element's number") - 1;
  record->side = (int)read_whole(reader, 1, sides, "a side's number") - 1;
  for (int i = 0; i < 5; i++) record->reals[i] = bytes_real(bytes, reader->width);
  const char *text = bytes_take(bytes, (size_t)reader->width);
  for (int i = 0; text && i < 3 && text[i] && text[i] != ' '; i++) record->code[i] = text[i];
  bytes->mark = record->start;
  return !bytes->failed;
}

static Point record_point(Reader *reader, const Record *record) {
  Point point = {{0}};
  for (int axis = 0; axis < 3 && axis < reader->mesh->outline.dimension; axis++)
    point.x[axis] = bytes_coordinate(reader->bytes, record->reals[axis]);
  return point;
}

static bool add_arc(Reader *reader, const Record *record, Shape *shape) {
  const double radius = bytes_coordinate(reader->bytes, record->reals[0]);
  const Point chord = point_minus(shape->points[shape_corner(shape_next_corner(record->side))],
                                  shape->points[shape_corner(record->side)]);
  const double length = hypot(chord.x[0], chord.x[1]);
  shape->arcs[record->side] = radius;
  return (length > 0 && length <= 2 * fabs(radius) * (1 + 1e-6)) ||
         bytes_refuse(reader->bytes, "element %d: an arc of radius %g cannot span its edge %d",
                      record->element + 1, radius, record->side + 1);
}

static bool add_sphere(Reader *reader, const Record *record, Shape *shape) {
  const int side = SIDES[record->side];
  const Sphere sphere = shape->spheres[side] =
      (Sphere){record_point(reader, record), bytes_coordinate(reader->bytes, record->reals[3])};
  for (int i = 0; i < 4; i++) {
    const Point corner = input_face_corner(reader->mesh, 6 * record->element + side, i);
    if (!(fabs(point_distance(corner, sphere.center) / fabs(sphere.radius) - 1) < 1e-3))
      return bytes_refuse(reader->bytes,
                          "element %d: the corners of its face %d are not on their sphere",
                          record->element + 1, record->side + 1);
  }
  return true;
}

static bool add_curve(Reader *reader, const Record *record) {
  const int dimension = reader->mesh->outline.dimension;
  Shape *shape = &reader->mesh->elements[record->element].shape;
  const char code = record->code[0];
  if (code == 'm') {
    shape->points[MIDPOINTS[record->side]] = record_point(reader, record);
    reader->given[record->element] |= 1U << MIDPOINTS[record->side];
    return true;
  }
  if (code == 'C' && record->side < 8) return add_arc(reader, record, shape);
  if (code == 's' && record->side < 6 && dimension == 3) return add_sphere(reader, record, shape);
  return !code || bytes_refuse(reader->bytes,
                               "element %d: a curve '%c' on side %d is not supported; there are "
                               "'m', 'C' on edges 1 to 8, and 's' on the faces of a hexahedron",
                               record->element + 1, code, record->side + 1);
}

static bool read_curves(Reader *reader) {
  InputMesh *mesh = reader->mesh;
  Record record;
  for (int64_t left = read_record_count(reader); left > 0; left--)
    if (!read_record(reader, mesh->outline.dimension == 3 ? 12 : 4, &record) ||
        (record.element < mesh->outline.element_count && !add_curve(reader, &record)))
      return false;
  for (int element = 0; element < mesh->outline.element_count; element++)
    shape_complete(&mesh->elements[element].shape, mesh->outline.dimension, reader->given[element]);
  return !reader->bytes->failed;
}

static int partner_of(Reader *reader, const Record *record) {
  const InputOutline *outline = &reader->mesh->outline;
  double element = record->reals[0];
  // A float cannot number that many elements, so the word holds an integer.
  if (reader->width == 4 && reader->elements >= MILLION) {
    Bytes word = *reader->bytes;
    word.next = record->start + 8;
    element = (double)bytes_integer(&word, 4);
  }
  const int64_t number = bytes_within(reader->bytes, element, 1, outline->element_count,
                                      "the element of a periodic face's partner");
  const int64_t face = bytes_within(reader->bytes, record->reals[1], 1, 2 * outline->dimension,
                                    "the face of a periodic face's partner");
  return 6 * (int)(number - 1) + SIDES[face - 1];
}

// What the converters from Exodus, Gmsh and CGNS write.
static bool stands_for_id(const char *code) {
  return text_equal(code, "EXO") || text_equal(code, "MSH") || text_equal(code, "CGN");
}

static bool add_boundary(Reader *reader, const Record *record) {
  const int face = 6 * record->element + SIDES[record->side];
  Label label = {0};
  if (!record->code[0] || text_equal(record->code, "E")) return true;
  if (stands_for_id(record->code)) {
    label.id = (int)bytes_within(reader->bytes, record->reals[4], 0, INT32_MAX, "a boundary's ID");
    snprintf(label.name, sizeof label.name, "id%d", label.id);
  } else {
    if (record->code[text_name_length(record->code)])
      return bytes_refuse(reader->bytes, "element %d: its boundary's code is no word",
                          record->element + 1);
    label.is_code = true;
    memcpy(label.name, record->code, sizeof record->code);
  }
  if (text_equal(record->code, "P"))
    input_face(reader->mesh, face)->partner = partner_of(reader, record);
  return !reader->bytes->failed &&
         input_mesh_label(reader->mesh, face, &label, reader->bytes->error);
}

static bool read_boundaries(Reader *reader) {
  const InputOutline *outline = &reader->mesh->outline;
  Record record;
  for (int64_t left = reader->fields ? read_record_count(reader) : 0; left > 0; left--)
    if (!read_record(reader, 2 * outline->dimension, &record) ||
        (record.element < outline->element_count && !add_boundary(reader, &record)))
      return false;
  return !reader->bytes->failed;
}

// Tells whether the next record says something of a scalar in the fluid. The bytes must be there.
// An ID says nothing, as the velocity's list has it too.
static bool read_scalar_record(Reader reader, FaceRecord *kept) {
  const InputOutline *outline = &reader.mesh->outline;
  Error ignored = {0};
  Bytes own = *reader.bytes;
  own.error = &ignored;
  bytes_take(reader.bytes, RECORD_WORDS * (size_t)reader.width);
  reader.bytes = &own;
  Record record;
  kept->face = NO_FACE;
  if (!read_record(&reader, 2 * outline->dimension, &record) ||
      record.code[text_name_length(record.code)])
    return true;
  if (record.element >= outline->element_count || !record.code[0] || text_equal(record.code, "E") ||
      stands_for_id(record.code))
    return false;
  kept->face = 6 * record.element + SIDES[record.side];
  memcpy(kept->code, record.code, sizeof kept->code);
  const int used = record.code[1] ? 0 : record.code[0] == 'C' ? 2 : !!strchr("TF", record.code[0]);
  memcpy(kept->numbers, record.reals, used * sizeof *record.reals);
  return true;
}

// The lists that follow the velocity's. Returns how many records count; `records` may be NULL.
static int64_t read_scalar_lists(Reader *reader, FaceRecord *records) {
  Bytes *bytes = reader->bytes;
  int64_t count = 0;
  for (int list = 0; !bytes->failed &&
                     (reader->fields < 0 ? bytes->next < bytes->size : list + 1 < reader->fields);
       list++)
    for (int64_t left = read_record_count(reader); left > 0; left--) {
      FaceRecord record = {.list = list};
      if (!read_scalar_record(*reader, &record)) continue;
      if (records) records[count] = record;
      count++;
    }
  return count;
}

static int compare_records(const void *first, const void *second) {
  const FaceRecord *a = first, *b = second;
  return a->list != b->list ? a->list - b->list : a->face - b->face;
}

static bool read_scalars(Reader *reader, Pool *pool) {
  Bytes *bytes = reader->bytes;
  InputMesh *mesh = reader->mesh;
  const size_t start = bytes->next;
  const int64_t count = bytes_within(bytes, (double)read_scalar_lists(reader, NULL), 0,
                                     INT32_MAX / sizeof(FaceRecord), "the count of all records");
  if (bytes->failed || count == 0) return !bytes->failed;
  mesh->records = pool_take(pool, (size_t)count, sizeof *mesh->records);
  if (!mesh->records) return pool_check(pool, bytes->error);
  bytes->next = start;
  mesh->outline.record_count = (int)read_scalar_lists(reader, mesh->records);
  qsort(mesh->records, (size_t)count, sizeof *mesh->records, compare_records);
  return true;
}

bool mesh_re2_parse(Bytes *bytes, Pool *pool, InputMesh *mesh) {
  Reader reader = {.bytes = bytes, .mesh = mesh};
  if (!read_header(&reader, pool)) return false;
  mesh->outline.solid_count = (int)reader.elements - mesh->outline.element_count;
  Pool scratch = {0};
  reader.given = pool_take(&scratch, (size_t)mesh->outline.element_count, sizeof *reader.given);
  const bool read = pool_check(&scratch, bytes->error) && read_corners(&reader) &&
                    read_curves(&reader) && read_boundaries(&reader) && read_scalars(&reader, pool);
  pool_free(&scratch);
  return read;
}
