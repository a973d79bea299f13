#include "io/fields/nek_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"
#include "io/system/shared_file.h"
#include "io/text/text.h"

#define FRAME_SUFFIX "0.f%05d"

enum { STEP_WORD = 8, LETTERS_WORD = 11 }; // of the header, from 0

// It stands where readers do not look: after a header's last word, and in a comment of the index.
typedef struct {
  char text[sizeof "nekadj:00000000"];
} Signature;

// Of the file's name. Files on users' disks carry it, so the hash must never change.
static Signature signature_of(const char *path) {
  uint32_t hash = 0;
  for (const char *c = path_name(path); *c; c++) hash = 65599 * hash + (unsigned char)*c;
  Signature signature;
  snprintf(signature.text, sizeof signature.text, "nekadj:%08" PRIx32, hash);
  return signature;
}

// Some columns of a dataset, or without one the positions. The file has a block for each field,
// element and component, in that order. In 3D a range for each block follows them.
typedef struct {
  const Dataset *dataset;
  int first_column, components;
  int before; // the components of all earlier fields
} OutputField;

typedef struct {
  const Space *space;
  const NekFrame *frame;
  SharedFile file;
  int field_count, components;
  OutputField *fields;
  char letters[16];
  double *values;        // [DATASET_ARRAYS][element_size]
  float *singles;        // [3][element_size]
  float (*ranges)[3][2]; // [element][component]: the least and the most
} Writer;

static void add_field(Writer *writer, const Dataset *dataset, int first_column, int components) {
  writer->fields[writer->field_count++] =
      (OutputField){dataset, first_column, components, writer->components};
  writer->components += components;
}

static void list_fields(Writer *writer) {
  const NekFrame *frame = writer->frame;
  const int dimension = writer->space->mesh->dimension;
  add_field(writer, NULL, 0, dimension);
  if (frame->velocity) add_field(writer, frame->velocity, 0, dimension);
  if (frame->pressure) add_field(writer, frame->pressure, 0, 1);
  if (frame->temperature)
    add_field(writer, frame->temperature, dataset_columns(frame->temperature->kind) - 1, 1);
  const int others = writer->field_count;
  for (int i = 0; i < frame->scalar_count; i++)
    for (int column = 0; column < dataset_columns(frame->scalars[i].kind); column++)
      add_field(writer, &frame->scalars[i], column, 1);
  text_append(writer->letters, sizeof writer->letters, "X%s%s%s", frame->velocity ? "U" : "",
              frame->pressure ? "P" : "", frame->temperature ? "T" : "");
  if (writer->field_count > others)
    text_append(writer->letters, sizeof writer->letters, "S%02d", writer->field_count - others);
}

static int word_size(const NekFrame *frame) {
  return frame->single ? sizeof(float) : sizeof(double);
}

static void put_header(Writer *writer, const char *path) {
  const Mesh *mesh = writer->space->mesh;
  const NekFrame *frame = writer->frame;
  const int line = mesh->order + 1;
  char header[2 * NEK_HEADER_BYTES];
  const int length = snprintf(
      header, sizeof header,
      "#std %d %2d %2d %2d %10" PRId64 " %10" PRId64 " %20.13E %9d %6d %6d %-10s", word_size(frame),
      line, line, mesh->dimension == 3 ? line : 1, mesh->total_elements, mesh->total_elements,
      frame->time, (int)(frame->step % 1000000000), 0, 1, writer->letters);
  // The mean pressure, that the pressure is on the velocity's nodes, and that no element was split.
  static const char LAST_WORDS[] = "  0.0000000E+00 F 0000";
  snprintf(header + length, sizeof header - length, "%s%*s", LAST_WORDS,
           NEK_HEADER_BYTES - length - (int)strlen(LAST_WORDS), signature_of(path).text);
  shared_file_put(&writer->file, 0, header, NEK_HEADER_BYTES);
  shared_file_put(&writer->file, NEK_HEADER_BYTES, &(float){6.54321F}, sizeof(float));
}

static void put_numbers(Writer *writer) {
  const Mesh *mesh = writer->space->mesh;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const GlobalIndex id = mesh->element_ids[element];
    shared_file_put(&writer->file, NEK_NUMBERS_START + 4 * id, &(int32_t){(int32_t)(id + 1)}, 4);
  }
}

static const double *evaluate(Writer *writer, OutputField field, LocalIndex element) {
  const Mesh *mesh = writer->space->mesh;
  if (field.dataset)
    dataset_evaluate(field.dataset, writer->space, element, writer->values);
  else
    mesh_element_positions(mesh, element, writer->values);
  return writer->values + field.first_column * mesh->element_size;
}

static void put_values(Writer *writer, const double *values, int components, int64_t offset) {
  const size_t count = (size_t)components * writer->space->mesh->element_size;
  const bool single = writer->frame->single;
  for (size_t i = 0; single && i < count; i++) writer->singles[i] = (float)values[i];
  shared_file_put(&writer->file, offset, single ? (const void *)writer->singles : values,
                  count * word_size(writer->frame));
}

static void find_ranges(const double *values, int components, int size, float ranges[3][2]) {
  for (int c = 0; c < components; c++) {
    double least = INFINITY, most = -INFINITY;
    for (int i = c * size; i < (c + 1) * size; i++) {
      least = fmin(least, values[i]);
      most = fmax(most, values[i]);
    }
    ranges[c][0] = (float)least;
    ranges[c][1] = (float)most;
  }
}

static int64_t blocks_before(const Mesh *mesh, OutputField field, LocalIndex element) {
  return field.before * mesh->total_elements + mesh->element_ids[element] * field.components;
}

static void put_fields(Writer *writer) {
  const Mesh *mesh = writer->space->mesh;
  const int64_t blocks = writer->components * mesh->total_elements;
  const int64_t block = (int64_t)mesh->element_size * word_size(writer->frame),
                range = mesh->dimension == 3 ? 2 * sizeof(float) : 0;
  const int64_t start = NEK_NUMBERS_START + 4 * mesh->total_elements, end = start + blocks * block;
  shared_file_reserve(&writer->file, end + blocks * range);
  put_numbers(writer);
  for (int i = 0; i < writer->field_count; i++) {
    const OutputField field = writer->fields[i];
    for (LocalIndex element = 0; element < mesh->element_count; element++) {
      const double *values = evaluate(writer, field, element);
      put_values(writer, values, field.components,
                 start + blocks_before(mesh, field, element) * block);
      if (range > 0)
        find_ranges(values, field.components, mesh->element_size, writer->ranges[element]);
    }
    for (LocalIndex element = 0; element < mesh->element_count; element++)
      shared_file_put(&writer->file, end + blocks_before(mesh, field, element) * range,
                      writer->ranges[element], (size_t)(field.components * range));
  }
}

// The header comes first, so that whatever a kill leaves behind is signed, or empty.
static bool write_file(Writer *writer, const char *path, Error *error) {
  MPI_Comm comm = writer->space->mesh->comm;
  list_fields(writer);
  if (!shared_file_open(&writer->file, comm, path, error)) return false;
  if (parallel_rank(comm) == 0) put_header(writer, path);
  put_fields(writer);
  return shared_file_close(&writer->file);
}

static Path frame_path(const NekFrame *frame, int number) {
  return path_format("%s/%s" FRAME_SUFFIX, frame->folder, frame->stem, number);
}

static Path index_path(const NekFrame *frame) {
  return path_format("%s/%s" NEK_INDEX_SUFFIX, frame->folder, frame->stem);
}

// Viewers bear no gap, and earlier frames may have been taken away or written in another format.
static bool print_index(const void *context, FILE *stream) {
  const NekFrame *frame = context;
  int first = frame->frame;
  while (first > 1 && access(frame_path(frame, first - 1).text, F_OK) == 0) first--;
  fprintf(stream, "# %s\nfiletemplate: %s%%01d.f%%05d\nfirsttimestep: %d\nnumtimesteps: %d\n",
          signature_of(index_path(frame).text).text, frame->stem, first, frame->frame - first + 1);
  return true;
}

bool nek_file_write(const Space *space, const NekFrame *frame, Error *error) {
  const Mesh *mesh = space->mesh;
  if (mesh->total_elements > INT32_MAX)
    return error_set(error, ERROR_RUN, "a Nek5000 file cannot number so many elements");
  Pool pool = {0};
  Writer writer = {.space = space, .frame = frame};
  writer.singles = pool_take(&pool, 3 * (size_t)mesh->element_size, sizeof(float));
  writer.fields = pool_take(&pool, strlen("XUPT") + DATASET_ARRAYS * (size_t)frame->scalar_count,
                            sizeof *writer.fields);
  writer.values = pool_doubles(&pool, DATASET_ARRAYS * (size_t)mesh->element_size);
  writer.ranges = pool_take(&pool, (size_t)mesh->element_count, sizeof *writer.ranges);
  const Path path = frame_path(frame, frame->frame);
  bool written = pool_agree(&pool, mesh->comm, error) && write_file(&writer, path.text, error);
  if (written && parallel_rank(mesh->comm) == 0)
    written = files_write(index_path(frame).text, print_index, frame, error);
  pool_free(&pool);
  return error_agree(mesh->comm, written, error);
}

static bool remove_ending(char *text, const char *ending) {
  const size_t length = strlen(text), ending_length = strlen(ending);
  if (length < ending_length || strcmp(text + length - ending_length, ending) != 0) return false;
  text[length - ending_length] = 0;
  return true;
}

bool nek_file_parse_name(const char *name, NekName *parsed) {
  char stem[NAME_MAX + 1], suffix[32] = NEK_INDEX_SUFFIX;
  snprintf(stem, sizeof stem, "%s", name);
  *parsed = (NekName){.temporary = remove_ending(stem, FILES_TEMPORARY_SUFFIX)};
  const char *dot = strrchr(stem, '.');
  if (dot && dot[1] == 'f') parsed->frame = (int)strtol(dot + 2, NULL, 10);
  if (parsed->frame > 0) snprintf(suffix, sizeof suffix, FRAME_SUFFIX, parsed->frame);
  if (!remove_ending(stem, suffix)) return false;
  parsed->stem_length = strlen(stem);
  return true;
}

static const char *word_of(const char *header, int index) {
  for (int i = 0; i < index; i++) {
    header += strcspn(header, " ");
    header += strspn(header, " ");
  }
  return header;
}

bool nek_file_is_signed(const char *folder, const char *name, int64_t *step) {
  Path path = path_join(folder, name);
  char header[NEK_HEADER_BYTES + 1] = "";
  FILE *stream = fopen(path.text, "rb");
  if (!stream) return false;
  header[fread(header, 1, NEK_HEADER_BYTES, stream)] = 0;
  fclose(stream);
  const bool flow = strncmp(word_of(header, LETTERS_WORD), "XUP", strlen("XUP")) == 0;
  *step = strtoll(word_of(header, STEP_WORD), NULL, 10);
  if (!flow && *step == 0) *step = INT64_MAX;
  remove_ending(path.text, FILES_TEMPORARY_SUFFIX);
  return strstr(header, signature_of(path.text).text) != NULL;
}
